/* Tries to exec programs that do not exist, then does the work itself.
 * Each attempt reports ENOENT, and sampling goes on afterwards. */
#include "target.h"

BURN void burn_after_failed_exec(void)
{
    spin(0.4);
}

int main(void)
{
    char *arguments[] = {"tool", NULL};
    CHECK(setenv("PATH", "/nonexistent/a:/nonexistent/b", 1) == 0);
    for (int round = 0; round < 10; round++) {
        spin(0.005);
        CHECK(execve("/nonexistent/tool", arguments, environ) == -1 && errno == ENOENT);
        CHECK(execl("/nonexistent/tool", "tool", (char *)NULL) == -1 && errno == ENOENT);
        CHECK(execvp("tool", arguments) == -1 && errno == ENOENT);
    }
    burn_after_failed_exec();
    return ok();
}
