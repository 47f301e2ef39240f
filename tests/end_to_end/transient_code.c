/* Names for code that is gone when the profile is read: a JIT's, and that of plug-ins with no file.
 */
#include <unistd.h>

#include "format/decoder.h"
#include "support/profiled.h"
#include "support/synthetic.h"

static const char *const jits[] = {"reused",    "static",   "rewritten",
                                   "reordered", "replaced", "dumped"};

/* In the order of time, each name comes once, and none is missing. */
#define NAMES_IN_TURN                                                                              \
    "sampler samples test.prof | grep -o 'generated [0-9c]' | uniq | cut -c11 | tr -d '\\n'"

START_TEST(generated_code_has_the_name_that_it_had_when_it_ran)
{
    shell_output("%s $STAGE/parts/named_code %s", preloaded(AS_USER), jits[_i]);

    ck_assert_str_eq(shell_output(NAMES_IN_TURN), "12345678");
    ck_assert_double_ge(share_of_whole_stacks(report_of("")), 0.95);
}

START_TEST(code_that_runs_before_its_line_is_written_gets_the_name)
{
    shell_output("%s $STAGE/parts/named_code late", preloaded(0));
    ck_assert_str_eq(shell_output(NAMES_IN_TURN), "1234567c");
}

static int count_code_records(const char *path)
{
    static uint8_t file[1 << 20], contents[CHUNK_MAX_CONTENTS];
    FILE *in = fopen(path, "rb");
    struct chunk_header header;
    struct record record;
    int count = 0;

    ck_assert_ptr_nonnull(in);
    struct cursor rest = cursor_over((struct bytes){file, fread(file, 1, sizeof file, in)});
    fclose(in);
    for (; rest.left > 0; cursor_take(&rest, CHUNK_HEADER_BYTES + header.stored_size)) {
        const struct bytes chunk = {rest.at, rest.left};
        ck_assert(chunk_read_header(chunk, &header) == CHUNK_COMPLETE &&
                  chunk_unpack(chunk, &header, contents) == CHUNK_COMPLETE);
        for (struct decoder decoder = decoder_over((struct bytes){contents, header.contents_size});
             decoder_next(&decoder, &record);) {
            ck_assert(record.type != RECORD_CODE ||
                      !memmem(record.code.name.data, record.code.name.size, "never", 5));
            count += record.type == RECORD_CODE;
        }
    }
    return count;
}

START_TEST(a_profile_holds_only_the_names_that_its_samples_use)
{
    SKIP_UNLESS(_i == 0 || perf_is_allowed(0), "perf events are denied");
    shell_output("sampler record %s -o test.prof -- $STAGE/parts/named_code reused",
                 _i ? "--outside" : "");
    ck_assert_int_ge(count_code_records("test.prof"), 6);
}

/* The handler reads the map through a thread of its own, and waits for that. */
START_TEST(reading_a_map_is_no_wait_of_the_programs)
{
    shell_output("%s $STAGE/parts/named_code churning", preloaded(WALL));
    const char *stacks = shell_output("sampler export --format folded test.prof");

    assert_contains(stacks, "generated 8");
    assert_lacks(stacks, "clone;[waiting]");
}

START_TEST(another_users_perf_map_is_ignored)
{
    SKIP_UNLESS(getuid() == 0, "only root can give a file away");
    shell_output("%s $STAGE/parts/named_code foreign", preloaded(0));
    ck_assert_str_eq(shell_output(NAMES_IN_TURN), "c");
}

START_TEST(one_chunk_can_give_an_address_several_names)
{
    static const char *const names[] = {"first", "_ZN3jit6secondEv", "third"};
    struct synthetic *image = synthetic_open("a.prof", 100);
    const uint64_t stack[] = {frame_at(MODULE_NONE, 0x5000), frame_at(MODULE_NONE, 0x1008)};

    synthetic_add(image,
                  (struct record){RECORD_CODE, .code = {0x5000, 1, bytes_of_text("leaf"), 0}});
    for (int i = 0; i < COUNT(names); i++) {
        const struct code_record code = {0x1000, 16U << 4 * i, bytes_of_text(names[i]),
                                         image->sample.time_ns + NS_PER_US};
        synthetic_add(image, (struct record){RECORD_CODE, .code = code});
        synthetic_frames(image, stack, 2, i + 1);
    }
    synthetic_close(image);

    ck_assert_str_eq(shell_output("sampler export --format folded a.prof | sort"),
                     "first;leaf 1\njit::second();leaf 2\nthird;leaf 3\n");
}

#define PLUGINS_IN_TURN(file)                                                                      \
    "sampler samples " file " | grep -o 'main.*burn_in_plugin_.' | sed 's/.*_//' | uniq"

static const struct {
    const char *mode, *warning;
} plugins[] = {
    {"memory", "/memfd:plugin was loaded from memory, and has no file, so only its exported "
               "functions have symbols"},
    {"deleted", "copy.so is missing, so only its exported functions have symbols"},
    {"tidied", "copy.so is missing, so only its exported functions have symbols"},
    {"descriptor", NULL},
};

START_TEST(plugin_with_no_file_keeps_its_exported_names)
{
    shell_output("%s $STAGE/parts/unpacks %s", preloaded(AS_USER | NO_PERF), plugins[_i].mode);
    const struct outcome read = shell(PLUGINS_IN_TURN("test.prof"));

    ck_assert_str_eq(read.out, "a\nb\n");
    if (plugins[_i].warning)
        assert_contains(read.err, plugins[_i].warning);
    else
        assert_lacks(read.err, "names");
    ck_assert_str_eq(shell_output("sampler pack -o a.pack test.prof && " PLUGINS_IN_TURN("a.pack")),
                     "a\nb\n");
}

/* The first has more names than a chunk holds, and the second has the older kind of hash table. */
START_TEST(plugins_with_no_build_id_are_told_from_each_other_and_from_a_later_file)
{
    const char *build = "gcc -O2 -shared -fPIC -Wl,--build-id=none -I$ROOT/tests/programs "
                        "$ROOT/tests/programs/parts/plugin.c";

    shell_output("seq -f 'one_of_very_many_functions_%%.0f' 8000 | sed 's/.*/.globl &; .type &, "
                 "STT_FUNC; &: ret/' >many.s && "
                 "%s -DNAME=burn_in_plugin_a -Wa,--noexecstack many.s -o a.so && %s "
                 "-DNAME=burn_in_plugin_b -Wl,--hash-style=sysv -o b.so && "
                 "%s $STAGE/parts/unpacks deleted a.so b.so && cp b.so copy.so",
                 build, build, preloaded(0));

    ck_assert_str_eq(shell_output(PLUGINS_IN_TURN("test.prof")), "a\nb\n");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("transient code");
    TCase *tests = add_profiling_case(suite, "names");

    tcase_add_loop_test(tests, generated_code_has_the_name_that_it_had_when_it_ran, 0, COUNT(jits));
    tcase_add_test(tests, code_that_runs_before_its_line_is_written_gets_the_name);
    add_test_both_ways(tests, a_profile_holds_only_the_names_that_its_samples_use);
    tcase_add_test(tests, reading_a_map_is_no_wait_of_the_programs);
    tcase_add_test(tests, another_users_perf_map_is_ignored);
    tcase_add_test(tests, one_chunk_can_give_an_address_several_names);
    tcase_add_loop_test(tests, plugin_with_no_file_keeps_its_exported_names, 0, COUNT(plugins));
    tcase_add_test(tests, plugins_with_no_build_id_are_told_from_each_other_and_from_a_later_file);
    return suite;
}
