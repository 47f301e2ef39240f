/* --heap in front of other allocators, and in CPython. */
#include "support/heap.h"

static const char *const allocators[] = {"libjemalloc.so.2", "libtcmalloc_minimal.so.4"};

START_TEST(a_preloaded_allocator_is_seen)
{
    const char *const allocator = allocators[_i];

    assert_contains(
        shell_output("LD_PRELOAD=%s " RECORD_EVERY_BLOCK "cat /proc/self/maps", allocator),
        allocator);
    shell_output("LD_PRELOAD=%s " RECORD_EVERY_BLOCK HEAP_CASE "every_call", allocator);
    assert_every_call_was_seen();
    shell_output("LD_PRELOAD=%s " RECORD_EVERY_BLOCK HEAP_CASE "threads", allocator);
    ck_assert_str_eq(mebibytes_by_function("inuse_space", "test.prof"), "by_calloc 1\n");
    ck_assert_str_eq(shell_output("LD_PRELOAD=%s sampler record --heap=16k --locks -o test.prof "
                                  "$STAGE/targets/allocates_anywhere",
                                  allocator),
                     "ok\n");
}

START_TEST(a_linked_allocators_own_new_is_seen)
{
    shell_output("c++ -std=c++17 -O2 $ROOT/tests/programs/parts/new_and_delete.cc -Wl,-z,now "
                 "-l:%s -o linked && " RECORD_EVERY_BLOCK "./linked",
                 allocators[_i]);
    assert_every_new_was_seen();
}

START_TEST(an_allocator_that_comes_first_gets_a_note)
{
    shell_output("%s LD_PRELOAD=%s:$LIBRARY:$STAGE/libsampler-heap.so " HEAP_CASE "every_call",
                 preloaded(0), allocators[_i]);
    assert_contains(shell_output("sampler report test.prof 2>&1"),
                    "comes before libsampler-heap.so");
}

static const char *const python_allocators[] = {"", "PYTHONMALLOC=malloc"};

/* pymalloc has the small objects, and hands the large ones to malloc. */
START_TEST(pythons_objects_have_their_python_frames)
{
    const char *const script = "def keep_small(kept):\n"
                               "    for i in range(len(kept)): kept[i] = bytes(167)\n"
                               "def keep_large(kept):\n"
                               "    for i in range(len(kept)): kept[i] = bytes(19967)\n"
                               "def churn():\n"
                               "    for _ in [0] * 1000:\n"
                               "        for _ in range(200): bytes(367)\n"
                               "import os\n"
                               "small, large = [0] * 500000, [0] * 2000\n"
                               "keep_small(small), keep_large(large), churn(), os._exit(0)";

    shell_output("%s sampler record --heap=64k -o test.prof /usr/bin/python3 -c '%s'",
                 python_allocators[_i], script);
    const json_t *const in_use = report_of("--value inuse_space");
    assert_within_margin(in_use, "keep_small", 500000 * 200);
    assert_within_margin(in_use, "keep_large", 2000 * 20000);
    ck_assert_double_lt(total_percent(in_use, "churn"), 0.5);
    assert_within_margin(report_of("--value alloc_space"), "churn", 200000 * 400);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("heap");
    TCase *tests = add_profiling_case(suite, "allocators");

    tcase_add_loop_test(tests, a_preloaded_allocator_is_seen, 0, COUNT(allocators));
    tcase_add_loop_test(tests, a_linked_allocators_own_new_is_seen, 0, COUNT(allocators));
    tcase_add_loop_test(tests, an_allocator_that_comes_first_gets_a_note, 0, COUNT(allocators));
    tcase_add_loop_test(tests, pythons_objects_have_their_python_frames, 0,
                        COUNT(python_allocators));
    return suite;
}
