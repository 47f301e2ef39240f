/* What the library takes of the program's resources. Hosts check that no call fails for it. */
#include <stdlib.h>

#include "support/profiled.h"

/* Of a shell that has been busy for a while, in KB, without libunwind's own file. */
static long mapped_by_busy_shell(const char *prefix)
{
    return atol(shell_output(
        "%s sh -c 'i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; cat /proc/$$/smaps; :' | "
        "awk '/^[0-9a-f]+-/ { own = /libunwind/ } /^Size:/ && !own { kb += $2 } END { print kb }'",
        prefix));
}

START_TEST(a_program_with_one_thread_gains_little_memory)
{
    const long gained = mapped_by_busy_shell(preloaded(0)) - mapped_by_busy_shell("");

    ck_assert_double_gt(number_at(report_of(""), "samples"), 0);
    ck_assert_int_le(gained * 1024, 1500000);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *tests = add_profiling_case(suite, "limits");

    tcase_add_test(tests, a_program_with_one_thread_gains_little_memory);
    return suite;
}
