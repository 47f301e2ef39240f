/* annotate --asm, on profiles whose addresses are taken from a binary's symbols. */
#include "support/shell.h"
#include "support/synthetic.h"

static const char source[] =
    "#define MARK(name) __asm__ volatile(\".globl \" #name \"\\n\" #name \": nop\")\n"
    "static inline __attribute__((always_inline)) void inner(void) { MARK(in_inner); }\n"
    "__attribute__((noinline)) void other(void) { __asm__ volatile(\"\"); }\n"
    "__attribute__((noinline)) void work(volatile int *count) {\n"
    "    while (--*count) {\n"
    "        MARK(in_loop);\n"
    "        inner();\n"
    "        other();\n"
    "    }\n"
    "    __asm__ volatile(\".rept 200\\nnop\\n.endr\");\n"
    "}\n"
    "int main(int count, char **words) { work(&count); }\n";

static uint64_t address_of(const char *symbol)
{
    return strtoull(shell_output("grep ' %s$' symbols", symbol), NULL, 16);
}

/* 75 samples in the loop, and 25 in what is inlined into it. The marks are no functions. */
static void write_profile(const char *compiler)
{
    FILE *file = fopen("a.c", "w");

    ck_assert(file && fputs(source, file) >= 0 && fclose(file) == 0);
    shell_output(
        "touch -d 2020-01-01 a.c && %s -Os -g -Wl,--build-id=0x01020304 a.c -o a && nm a >symbols",
        compiler);
    struct synthetic *image = synthetic_open("a.prof", 100);
    const struct module_record module = {.id = 1,
                                         .load_bias = 0x7f0000000000,
                                         .path = bytes_of_text(shell_output("printf %%s $PWD/a")),
                                         .build_id = {"\1\2\3\4", 4}};

    synthetic_add(image, (struct record){RECORD_MODULE, .module = module});
    synthetic_frames(image, &(uint64_t){frame_at(1, address_of("in_loop"))}, 1, 75);
    synthetic_frames(image, &(uint64_t){frame_at(1, address_of("in_inner"))}, 1, 25);
    synthetic_close(image);
}

static void assert_shares(const char *command)
{
    shell_output("%s >listing", command);
    shell_output("grep -E '^ +75.0%%.* %llx:? +nop' listing",
                 (unsigned long long)address_of("in_loop"));
    shell_output("grep -E '^ +25.0%%.* %llx:? +nop' listing",
                 (unsigned long long)address_of("in_inner"));
}

static const char *const compilers[] = {"gcc", "gcc -no-pie", "aarch64-linux-gnu-gcc"};

START_TEST(instructions_stand_among_their_lines)
{
    write_profile(compilers[_i]);
    assert_shares("sampler annotate --asm work");
    const char *listing = shell_output("cat listing");

    assert_contains(listing, "a.c:6  MARK(in_loop);");
    assert_contains(listing, "a.c:2 (inlined inner, from line 7)");
    assert_contains(listing, "<other>");
    assert_contains(listing, "<work+0x");
    assert_contains(listing, "cold instructions");
    ck_assert_str_eq(shell_output("grep -c 'just after' listing"), "1\n");
    ck_assert_int_lt(count_lines(listing), 50);
    ck_assert_int_gt(count_lines(shell_output("sampler annotate --asm --min 0 work")), 200);
}
END_TEST

START_TEST(a_stripped_function_is_shown_after_a_rebuild)
{
    char command[100];

    write_profile("gcc");
    snprintf(command, sizeof command, "SAMPLER_STORE=$PWD/store sampler annotate --asm a+0x%llx",
             (unsigned long long)address_of("work"));
    shell_output("strip a && SAMPLER_STORE=$PWD/store sampler report && gcc a.c -o a");
    assert_shares(command);

    const struct outcome lost = shell("sampler annotate --asm '*'");
    assert_contains(lost.err, "instructions cannot be shown");
    ck_assert_int_eq(lost.status, 1);
}
END_TEST

START_TEST(a_missing_objdump_is_named)
{
    write_profile("gcc");
    const struct outcome outcome =
        shell("s=$(command -v sampler); PATH=/nowhere $s annotate --asm work");

    assert_contains(outcome.err, "install binutils");
    ck_assert_int_eq(outcome.status, 1);
}
END_TEST

static const char *const linkings[] = {"gcc", "gcc -no-pie", "gcc -fuse-ld=lld"};

START_TEST(pprof_disassembles_our_export)
{
    write_profile(linkings[_i]);
    shell_output("sampler export -o a.pb.gz && go tool pprof -disasm work a.pb.gz >listing");
    shell_output("grep -E '75ms +75ms +%llx: NOP' listing",
                 (unsigned long long)address_of("in_loop"));
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("assembly");
    TCase *tests = add_case(suite, "assembly");

    tcase_add_loop_test(tests, instructions_stand_among_their_lines, 0, COUNT(compilers));
    tcase_add_test(tests, a_stripped_function_is_shown_after_a_rebuild);
    tcase_add_test(tests, a_missing_objdump_is_named);
    tcase_add_loop_test(tests, pprof_disassembles_our_export, 0, COUNT(linkings));
    return suite;
}
