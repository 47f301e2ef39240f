#include "attach/dump/hotspot.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "attach/stacks/maps.h"
#include "base/proc.h"

enum { PATIENCE_S = 5, POLL_US = 5000, MOST_ANSWER_BYTES = 256 << 20, COUNTER_BYTES = 64 << 10 };

bool hotspot_is_in(uint32_t pid)
{
    struct maps maps = maps_read(proc_live_thread(pid));
    bool is_there = false;

    FOR_EACH (mapping, &maps.code)
        is_there |= text_starts_with(text_base_name(mapping->path), "libjvm.so");
    maps_free(&maps);
    return is_there;
}

static bool has_thread(uint32_t pid, const char *name)
{
    id_array tids = proc_list(phrase_of("/proc/%u/task", pid).text);
    bool is_there = false;

    for (size_t i = 0; i < tids.count && !is_there; i++)
        is_there = strcmp(proc_name(tids.items[i]).text, name) == 0;
    array_free(&tids);
    return is_there;
}

/* The first character of this performance counter says so. Its value follows its name. */
static bool counters_allow_attaching(uint32_t pid)
{
    static const char name[] = "sun.rt.jvmCapabilities";
    struct maps maps = maps_read(pid);
    FILE *memory = proc_open(pid, "mem");
    char *counters = allocate(COUNTER_BYTES + 1, 1);
    bool is_allowed = false;

    FOR_EACH (mapping, &maps.data) {
        if (!memory || !strstr(mapping->path, "/hsperfdata_"))
            continue;
        const ssize_t size = pread(fileno(memory), counters,
                                   mapping->size < COUNTER_BYTES ? mapping->size : COUNTER_BYTES,
                                   (off_t)mapping->start);
        const char *found = size > 0 ? memmem(counters, (size_t)size, name, sizeof name) : NULL;
        is_allowed |= found && found[sizeof name] == '1';
    }
    if (memory)
        fclose(memory);
    free(counters);
    maps_free(&maps);
    return is_allowed;
}

/* Any other JVM would print its threads on its standard output, or die. */
static bool takes_signal_as_request(uint32_t pid)
{
    return counters_allow_attaching(pid) && has_thread(pid, "Signal Dispatch") &&
           !has_thread(pid, "Attach Listener");
}

/* Anyone can make a socket in /tmp, so this checks whose it is. Gives -1 if it fails. */
static int connect_to(uint32_t pid, int folder, uint32_t inner_pid)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct timeval patience = {.tv_sec = PATIENCE_S};
    const int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct ucred peer;

    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/.java_pid%u", folder,
             inner_pid);
    if (link < 0)
        return -1;
    setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(link, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (connect(link, (const struct sockaddr *)&address, sizeof address) == 0 &&
        getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        peer.pid == (pid_t)pid)
        return link;
    close(link);
    return -1;
}

/* The file says what the signal is for, so it stays until the JVM has surely seen it. */
static int start_listener(uint32_t pid, int folder, uint32_t inner_pid)
{
    const struct phrase name = phrase_of(".attach_pid%u", inner_pid);
    int link = -1;

    unlinkat(folder, name.text, 0);
    const int file = openat(folder, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return -1;
    close(file);
    kill((pid_t)pid, SIGQUIT);
    for (int i = 0; link < 0 && i < PATIENCE_S * 1000000 / POLL_US; i++) {
        usleep(POLL_US);
        link = connect_to(pid, folder, inner_pid);
    }
    if (link >= 0)
        unlinkat(folder, name.text, 0);
    return link;
}

/* A change of user would otherwise cancel the signal for our parent's death. */
static bool become(uid_t user, gid_t group)
{
    int parent_signal = 0;

    prctl(PR_GET_PDEATHSIG, &parent_signal);
    const bool ok = seteuid(getuid()) == 0 && setegid(group) == 0 && seteuid(user) == 0;
    prctl(PR_SET_PDEATHSIG, parent_signal);
    return ok;
}

/* The JVM answers only its own user and group. */
static int open_link(uint32_t pid)
{
    const uint32_t inner_pid = proc_status(pid, "NStgid:", pid);
    const bool may_signal = takes_signal_as_request(pid);
    const int folder =
        open(phrase_of("/proc/%u/root/tmp", pid).text, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int link = -1;

    if (folder < 0)
        return -1;
    if (become(proc_status(pid, "Uid:", geteuid()), proc_status(pid, "Gid:", getegid()))) {
        link = connect_to(pid, folder, inner_pid);
        link = link < 0 && may_signal ? start_listener(pid, folder, inner_pid) : link;
    }
    become(getuid(), getgid());
    close(folder);
    return link;
}

/* A request is the protocol's version, the command and three arguments, each ending in a NUL. The
 * answer's first line is its status. */
char *hotspot_ask(uint32_t pid, const char *command, const char **problem)
{
    const bool is_stopped = proc_is_stopped(pid);
    const int link = is_stopped ? -1 : open_link(pid);
    ARRAY(char) answer = {0};
    char request[128] = "1";
    ssize_t size = -1;

    *problem = is_stopped ? "the JVM is stopped"
               : link < 0
                   ? "the JVM cannot be attached to. That takes a /tmp that it can write to, "
                     "and neither -XX:+DisableAttachMechanism nor -XX:-UsePerfData"
                   : "the JVM did not answer";
    if (link < 0)
        return NULL;
    const int length = snprintf(request + 2, sizeof request - 8, "%.100s", command);
    if (send(link, request, (size_t)length + 6, MSG_NOSIGNAL) > 0) {
        do {
            array_reserve(&answer, answer.count + BUFSIZ + 1);
            size = recv(link, answer.items + answer.count, BUFSIZ, 0);
            answer.count += size > 0 ? (size_t)size : 0;
            answer.items[answer.count] = '\0';
        } while (size > 0 && answer.count < MOST_ANSWER_BYTES);
    }
    close(link);
    if (size != 0 || !text_starts_with(answer.items, "0\n"))
        array_free(&answer);
    return answer.items;
}
