/* Resets every signal to its default action, as supervisors do at start-up, with signal() and
 * again with sigaction(). The next sample does not kill it, and sampling goes on. */
#include "target.h"

BURN void burn_with_default_actions(void)
{
    spin(0.25);
}

int main(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    burn_with_default_actions();

    struct sigaction action = {.sa_handler = SIG_DFL};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &action, NULL);
    burn_with_default_actions();
    return ok();
}
