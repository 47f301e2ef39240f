#include "support/heap.h"

#include <math.h>

const char *mebibytes_by_function(const char *value, const char *file)
{
    return shell_output(
        "sampler export --format folded --value %s %s | "
        "awk 'match($0, /by_[a-z_]+/) { sum[substr($0, RSTART, RLENGTH)] += $NF } "
        "END { for (name in sum) printf \"%%s %%.4g\\n\", name, sum[name] / 2^20 }' | "
        "LC_ALL=C sort | xargs",
        value, file);
}

void assert_within_margin(const json_t *report, const char *function, double truth)
{
    const json_t *const functions = json_object_get(report, "functions");
    double total = 0, margin = 0;

    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *const row = json_array_get(functions, i);
        if (strcmp(text_at(row, "name"), function) == 0) {
            total = number_at(row, "total");
            margin = number_at(row, "margin");
        }
    }
    ck_assert_msg(fabs(total - truth) <= margin / 1.96 * 5 && margin <= truth / 3,
                  "%s of %s is %.0f +- %.0f, not %.0f", text_at(report, "value"), function, total,
                  margin, truth);
}

void assert_every_call_was_seen(void)
{
    ck_assert_str_eq(mebibytes_by_function("alloc_space", "test.prof"),
                     "by_aligned_alloc 3 by_calloc 3 by_malloc 3 by_memalign 3 by_posix_memalign 3 "
                     "by_realloc 3 by_reallocarray 3 by_valloc 3\n");
    ck_assert_str_eq(mebibytes_by_function("inuse_space", "test.prof"),
                     "by_aligned_alloc 1 by_calloc 1 by_malloc 1 by_memalign 1 by_posix_memalign 1 "
                     "by_realloc 1 by_reallocarray 1 by_valloc 1\n");
}

void assert_every_new_was_seen(void)
{
    ck_assert_str_eq(mebibytes_by_function("alloc_space", "test.prof"),
                     "by_aligned 3 by_array 3 by_new 3 by_nothrow 3 by_sized 3\n");
    ck_assert_str_eq(mebibytes_by_function("inuse_space", "test.prof"),
                     "by_aligned 1 by_array 1 by_new 1 by_nothrow 1 by_sized 1\n");
}

void assert_awkward_places_were_seen(void)
{
    static const char *const places[] = {"in_constructor",  "in_handler",     "in_fork_prepare",
                                         "in_fork_parent",  "in_fork_child",  "in_last_destructor",
                                         "in_timer_thread", "in_small_stack", "in_exit_hook"};
    const json_t *const report = report_of("--value inuse_space");

    for (int i = 0; i < COUNT(places); i++)
        assert_within_margin(report, places[i], 32 << 20);
}
