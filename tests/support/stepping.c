#include "support/stepping.h"

double step_through(const char *build, const char *function, double most_cut)
{
    shell_output("gcc -shared -fPIC -Wl,-z,now -o code.so %s", build);
    const struct outcome run = shell("$PROGRAMS/stacks/stepper ./code.so %s", function);
    const json_t *counts = json_loads(run.out, 0, NULL);

    ck_assert_msg(counts && number_at(counts, "steps") >= 50 && number_at(counts, "wrong") == 0 &&
                      number_at(counts, "cut") <= most_cut * number_at(counts, "steps"),
                  "%s: %s%s", build, run.out, run.err);
    return number_at(counts, "bare");
}
