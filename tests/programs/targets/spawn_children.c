/* Runs commands through vfork, posix_spawn, system and popen, then computes. Statuses and output
 * are exact, and a vfork child's exec or _exit does not end the parent's profile. */
#include "target.h"
#include <spawn.h>

BURN void burn_after_spawning(void)
{
    spin(0.4);
}

FRAME int run_with_vfork(const char *path)
{
    pid_t child = vfork();
    if (child == 0) {
        execl(path, "sh", "-c", "exit 3", (char *)NULL);
        _exit(127);
    }
    CHECK(child > 0);
    return wait_status(child);
}

static int run_with_posix_spawn(void)
{
    char *arguments[] = {"sh", "-c", "exit 4", NULL};
    pid_t child;
    CHECK(posix_spawn(&child, "/bin/sh", NULL, NULL, arguments, environ) == 0);
    return wait_status(child);
}

static void read_with_popen(void)
{
    char output[64] = "";
    FILE *command = popen("echo hello", "r");
    CHECK(command && fread(output, 1, sizeof output - 1, command) > 0);
    CHECK(strcmp(output, "hello\n") == 0);
    CHECK(pclose(command) == 0);
}

int main(void)
{
    for (int round = 0; round < 10; round++) {
        spin(0.005);
        CHECK(exited_with(run_with_vfork("/bin/sh"), 3));
        CHECK(exited_with(run_with_vfork("/nonexistent/sh"), 127));
        CHECK(exited_with(run_with_posix_spawn(), 4));
        CHECK(exited_with(system("exit 5"), 5));
        read_with_popen();
    }
    burn_after_spawning();
    return ok();
}
