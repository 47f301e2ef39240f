#include "support/locks.h"

#include <stdio.h>

void assert_delays_are_true(const char *truth, double tolerance)
{
    const json_t *waiters = report_of("--value delay"),
                 *holders = report_of("--value delay_caused");
    double seconds, doubtful;
    char name[128];
    int count = 0;

    for (int used; sscanf(truth, "%127s %lf %lf%n", name, &seconds, &doubtful, &used) == 3;
         truth += used) {
        const double reported = seconds_in(count++ == 0 ? waiters : holders, name);
        ck_assert_msg(reported >= (seconds - doubtful) * (1 - tolerance) &&
                          reported <= seconds * (1 + tolerance),
                      "%s has %g s, and not %g", name, reported, seconds);
    }
    ck_assert_int_ge(count, 2);
}
