/* What the reader makes of files: whole, flawed, still growing, and not profiles at all. */
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "support/shell.h"
#include "support/synthetic.h"

static const json_t *process_at(const json_t *report, size_t index)
{
    return json_array_get(json_object_get(report, "processes"), index);
}

/* Ten chunks of one size, of 100 samples each. */
static void write_ten_chunks(struct synthetic *image)
{
    for (int i = 0; i < 10; i++) {
        if (i > 0)
            synthetic_flush(image);
        synthetic_stack(image, "main;work", 100);
    }
    synthetic_close(image);
}

static const struct {
    const char *setup, *operands, *message;
} unreadable[] = {
    {"true", "", "there is no profile (*.prof) in this folder"},
    {"mkdir d", "d", "there is no profile (*.prof) in d"},
    {"true", "missing.prof", "cannot read missing.prof: No such file"},
    {": >a.prof", "", "a.prof is empty"},
    {"true", "-", "stdin is empty"},
    {"cp /bin/true a.prof", "", "a.prof is not a profile"},
    {"head -c 60 whole >a.prof", "", "a.prof is truncated"},
    {"printf '\\x89SAMPLER\\x02\\0\\0\\0' >a.prof", "", "version 2 of the format"},
};

START_TEST(unreadable_input_is_named_and_exits_with_1)
{
    write_ten_chunks(synthetic_open("whole", 100));
    const struct outcome outcome =
        shell("%s; sampler report %s", unreadable[_i].setup, unreadable[_i].operands);

    assert_contains(outcome.err, unreadable[_i].message);
    ck_assert_int_eq(count_lines(outcome.err), 1);
    ck_assert_int_eq(outcome.status, 1);
}
END_TEST

#define OVERWRITE(offset) "printf XX | dd of=a.prof bs=1 conv=notrunc status=none seek=" offset
#define THIRD_CHUNK "$(LC_ALL=C grep -abo SAMPLER a.prof | sed -n '3s/:.*//p')"

static const struct {
    const char *damage, *warning;
    int samples;
} flaws[] = {
    {"truncate -s -5 a.prof", "is truncated: its last", 900},
    {OVERWRITE("0"), "is missing 1 chunk", 900},
    {OVERWRITE("$((" THIRD_CHUNK " + 60))"), "had to be skipped", 900},
    {OVERWRITE("$((" THIRD_CHUNK " + 7))"), "or partly in a newer format", 900},
    {OVERWRITE("$((" THIRD_CHUNK " + 32))"), "is damaged", 900},
    {"head -c 5000 /dev/zero >>a.prof", "5,000 of", 1000},
};

START_TEST(flawed_file_gives_all_that_is_whole)
{
    write_ten_chunks(synthetic_open("a.prof", 100));
    shell_output("%s", flaws[_i].damage);
    ck_assert_double_eq(number_at(shell_json("sampler report --json"), "samples"),
                        flaws[_i].samples);
    assert_contains(shell("sampler report").err, flaws[_i].warning);
}
END_TEST

static struct synthetic *open_as_this_process(void)
{
    struct synthetic *image = synthetic_open("a.prof", (uint32_t)getpid());
    static char host[HOST_NAME_MAX + 1];

    ck_assert_int_eq(gethostname(host, sizeof host), 0);
    image->process.host = bytes_of_text(host);
    return image;
}

START_TEST(growing_file_is_not_called_damaged)
{
    struct synthetic *image = open_as_this_process();

    image->span.start_ns = image->sample.time_ns = (uint64_t)time(NULL) * NS_PER_S;
    write_ten_chunks(image);
    const struct outcome outcome =
        shell(": >next.prof; truncate -s -5 a.prof; sampler report --from -199.5ms .");

    assert_contains(outcome.out, "200 samples");
    assert_contains(outcome.out, "still running");
    ck_assert_str_eq(outcome.err, "");
}
END_TEST

START_TEST(pid_that_was_reused_is_not_taken_for_the_process)
{
    write_ten_chunks(open_as_this_process());
    assert_contains(shell_output("sampler report"), "killed outright");
}
END_TEST

START_TEST(a_flawed_file_does_not_say_how_the_process_ended)
{
    write_ten_chunks(open_as_this_process());
    shell_output("%s", _i ? OVERWRITE("$(($(wc -c <a.prof) - 9))") : "truncate -s -5 a.prof");
    ck_assert_str_eq(text_at(process_at(shell_json("sampler report --json"), 0), "ended"),
                     "unknown (the file is truncated or damaged)");
}
END_TEST

START_TEST(execs_make_one_life_and_only_the_last_end_counts)
{
    struct synthetic *shell_image = synthetic_open("a.prof", 100);
    struct synthetic *program = synthetic_open("a.prof", 100),
                     *other = synthetic_open("a.prof", 101);

    shell_image->process.command = bytes_of_text("sh");
    synthetic_stack(shell_image, "main", 1);
    synthetic_end(shell_image, ENDED_BY_EXEC, 0);
    program->span.start_ns = program->sample.time_ns += NS_PER_S;
    program->process.command = bytes_of_text("cc1");
    synthetic_flush(program);
    program->process.command.size = 0;
    synthetic_end(program, ENDED_BY_EXIT, 7);
    synthetic_add(other, (struct record){RECORD_END, .end = {.how = ENDED_BY_EXEC}});
    synthetic_flush(other);
    synthetic_close(other);

    const json_t *report = shell_json("sampler report --json");
    ck_assert_uint_eq(json_array_size(json_object_get(report, "processes")), 2);
    ck_assert_str_eq(text_at(process_at(report, 0), "command"), "cc1");
    ck_assert_str_eq(text_at(process_at(report, 0), "ended"), "exit 7");
    ck_assert_double_eq(number_at(process_at(report, 0), "samples"), 1);
    assert_contains(text_at(process_at(report, 1), "ended"), "unknown");
}
END_TEST

START_TEST(newest_file_is_the_default_and_pipes_can_be_read_twice)
{
    write_ten_chunks(synthetic_open("a.prof", 100));
    shell_output("cat a.prof a.prof >b.prof; cp a.prof c.prof; touch -d yesterday a.prof c.prof");
    assert_contains(shell_output("sampler report"), "2,000 samples");
    assert_contains(shell_output("cat a.prof | sampler report --to 0.1s - <(cat c.prof)"),
                    "200 samples");
}
END_TEST

START_TEST(run_with_no_sample_says_so)
{
    synthetic_end(synthetic_open("a.prof", 100), ENDED_BY_EXIT, 0);
    assert_contains(shell("sampler report").err, "too short");
    ck_assert_double_eq(number_at(shell_json("sampler report --json"), "samples"), 0);
}
END_TEST

START_TEST(report_says_where_it_is_not_true)
{
    struct synthetic *image = synthetic_open("a.prof", 100);
    const struct record note = {RECORD_NOTE, .note = {bytes_of_text("perf was denied")}};

    image->sample.clock = CLOCKED_BY_TIMER;
    image->sample.weight_ns = 4 * NS_PER_MS;
    synthetic_add(image, note);
    synthetic_stack(image, "main", 85);
    synthetic_flush(image);
    synthetic_add(image, note);
    image->sample.flags = SAMPLE_TRUNCATED;
    synthetic_stack(image, "main", 10);
    image->sample.flags = SAMPLE_UNWALKED;
    synthetic_frames(image, (uint64_t[]){frame_at(MODULE_GAP, 0)}, 1, 5);
    image->span = (struct span_record){
        .start_ns = image->span.start_ns, .cpu_ns = 160 * NS_PER_MS, .dropped = 3, .unwritten = 4};
    synthetic_close(image);

    const struct outcome outcome = shell("sampler report");
    assert_contains(outcome.out, "7 samples lost");
    assert_contains(outcome.out, "10 stacks truncated (10.0%)");
    assert_contains(outcome.out, "5 samples not walked");
    assert_contains(outcome.out, "a sample every 4 ms, not every 1 ms");
    assert_contains(outcome.err, "100 ms of the 500 ms of CPU time");
    ck_assert_str_eq(shell_output("sampler report 2>&1 | grep -c 'perf was denied'"), "1\n");
    ck_assert_str_eq(
        shell_output("sampler export --format folded"),
        "main 340\n[stack cut];main 40\n[not walked by the VM];[frames left out] 20\n");
    const json_t *report = shell_json("sampler report --json");
    ck_assert_double_eq(number_at(report, "complete_stacks"), 90);
    ck_assert_str_eq(text_at(report, "clock"), "timer");
}
END_TEST

static void add_code(struct synthetic *image, uint64_t address, uint64_t size, const char *name)
{
    synthetic_add(image,
                  (struct record){RECORD_CODE, .code = {address, size, bytes_of_text(name)}});
}

static void sample_at(struct synthetic *image, uint64_t address, int count)
{
    synthetic_frames(image, &address, 1, count);
}

START_TEST(generated_code_takes_the_name_that_it_had_then)
{
    struct synthetic *image = synthetic_open("a.prof", 100), *other = synthetic_open("a.prof", 101);

    add_code(image, 0x10ff0, 0x20, "JS:~spin /my app/a.js:3:14");
    add_code(image, 0x900000, 0x500000, "JS:*spin /my app/a.js:3:14");
    sample_at(image, 0x11008, 1);
    sample_at(image, 0xd00000, 1);
    sample_at(image, 0x11010, 4);
    synthetic_flush(image);
    add_code(image, 0x11000, 0x10, "py::Job.run:/app/job.py");
    add_code(image, 0x11010, 0x10, "JS:^ /app/b.js:9:1");
    sample_at(image, 0x11008, 8);
    synthetic_close(image);
    sample_at(other, 0x11010, 16);
    synthetic_close(other);

    ck_assert_str_eq(shell_output("sampler export --format folded"),
                     "spin 2\n(anonymous b.js:9) 4\nJob.run 8\n[generated code] 16\n");
    assert_contains(shell("sampler report").err, "53% of the time is in generated code");
    assert_contains(shell_output("sampler report --json"),
                    "\"file\": \"/my app/a.js\", \"line\": 3");
}
END_TEST

START_TEST(all_of_v8s_tiers_are_one_function)
{
    static const char *const signs[] = {"", "~", "^", "+", "*", "+'", "*'", "o+", "o*", "o*'"};
    struct synthetic *image = synthetic_open("a.prof", 100);
    char line[64];

    for (unsigned i = 0; i < COUNT(signs); i++) {
        snprintf(line, sizeof line, "JS:%sother /app/a.js:1:15", signs[i]);
        add_code(image, 0x10000 + 0x100 * i, 0x100, line);
        sample_at(image, 0x10008 + 0x100 * i, 1);
    }
    synthetic_close(image);
    ck_assert_str_eq(shell_output("sampler export --format folded"), "other 10\n");
}
END_TEST

START_TEST(methods_have_files_and_lines)
{
    struct synthetic *image = synthetic_open("a.prof", 100);
    const struct method_record method = {
        .id = 5, .name = bytes_of_text("Main.spin"), .file = bytes_of_text("Main.java")};

    synthetic_add(image, (struct record){RECORD_METHOD, .method = method});
    sample_at(image, frame_at(MODULE_MANAGED, 5 << FRAME_LINE_BITS | 2), 3);
    sample_at(image, frame_at(MODULE_MANAGED, 6 << FRAME_LINE_BITS), 1);
    synthetic_close(image);
    assert_contains(shell_output("sampler report --by line"), "3 ms  Main.java:2  Main.spin");
    assert_contains(shell_output("printf 'a\\n\\tloop();\\n' >Main.java; sampler annotate spin"),
                    "75.0%      2      loop();");
}
END_TEST

static void write_chunk(struct bytes contents)
{
    static struct chunk_packer packer;
    uint8_t *buffer = malloc(CHUNK_BOUND(contents.size));
    FILE *file = fopen("a.prof", "wb");

    ck_assert(buffer && file);
    const struct bytes chunk = chunk_pack(&packer, (struct chunk_header){0}, contents, buffer);
    ck_assert(fwrite(chunk.data, chunk.size, 1, file) == 1 && fclose(file) == 0);
    free(buffer);
}

START_TEST(what_passes_a_limit_is_refused)
{
    static uint8_t contents[CHUNK_MAX_CONTENTS + 1];
    struct sink sink = sink_over(contents, sizeof contents);

    write_chunk((struct bytes){contents, sizeof contents});
    assert_contains(shell("sampler report").err, "is damaged");

    write_chunk((struct bytes){contents, CHUNK_MAX_CONTENTS});
    assert_contains(shell("cat a.prof{,,,,,} | sampler report -").err, "100 times its size");

    sink_varint(&sink, RECORD_NOTE);
    sink_varint(&sink, (2 << 20) + 4);
    sink_varint(&sink, 2 << 20);
    write_chunk((struct bytes){contents, sink.size + (2 << 20)});
    assert_contains(shell("sampler report").err, "a name longer than the limit");

    /* Two samples of 1,000 new nodes each, the second on top of the first. */
    memset(contents, 0, sink.size);
    sink = sink_over(contents, sizeof contents);
    sink_varint(&sink, RECORD_SAMPLE);
    sink_varint(&sink, 4 + 5 + 2 * 2000);
    for (uint64_t base = 0; base <= 1000; base += 1000, sink.size += 2000) {
        sink_varint(&sink, 1000 << 4);
        sink_varint(&sink, 0);
        sink_varint(&sink, base);
    }
    write_chunk(sink_contents(&sink));
    assert_contains(shell("sampler report").err, "a stack deeper than the limit");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("profile reading");
    TCase *tests = add_case(suite, "files");

    tcase_add_loop_test(tests, unreadable_input_is_named_and_exits_with_1, 0, COUNT(unreadable));
    tcase_add_loop_test(tests, flawed_file_gives_all_that_is_whole, 0, COUNT(flaws));
    tcase_add_test(tests, growing_file_is_not_called_damaged);
    tcase_add_test(tests, pid_that_was_reused_is_not_taken_for_the_process);
    add_test_both_ways(tests, a_flawed_file_does_not_say_how_the_process_ended);
    tcase_add_test(tests, execs_make_one_life_and_only_the_last_end_counts);
    tcase_add_test(tests, newest_file_is_the_default_and_pipes_can_be_read_twice);
    tcase_add_test(tests, run_with_no_sample_says_so);
    tcase_add_test(tests, report_says_where_it_is_not_true);
    tcase_add_test(tests, generated_code_takes_the_name_that_it_had_then);
    tcase_add_test(tests, all_of_v8s_tiers_are_one_function);
    tcase_add_test(tests, methods_have_files_and_lines);
    tcase_add_test(tests, what_passes_a_limit_is_refused);
    return suite;
}
