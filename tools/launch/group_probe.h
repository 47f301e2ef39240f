/* Tells a signal that was sent to our process group from one that was sent to us alone, which the
 * kernel does not say. The probe is an idle member of the group that nobody has cause to signal by
 * itself: if a signal is pending there too, the child has had its own. */
#ifndef LAUNCH_GROUP_PROBE_H
#define LAUNCH_GROUP_PROBE_H

#include <stdbool.h>
#include <sys/types.h>

struct group_probe {
    pid_t pid; /* -1 if it could not be started, and then it sees nothing */
    int socket;
};

/* All signals must be blocked. */
struct group_probe group_probe_start(pid_t child);

/* For a signal that this process has just taken. */
bool group_probe_saw(struct group_probe probe, int number);

/* Has the probe send us SIGCONT once the child, which is stopped, runs again or is gone. */
void group_probe_wake_with_child(struct group_probe probe);

void group_probe_stop(struct group_probe probe);

#endif
