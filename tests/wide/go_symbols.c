/* Go's own table, held against what the runtime reads from it. */
#include "support/instructions.h"

#define NEWEST_GO "$($ROOT/.ci/conda-env newest-go go-nocgo)/bin/go"
#define EXTERNAL "-ldflags='-linkmode=external -extldflags=-fuse-ld="

static const struct {
    const char *build, *strip;
} builds[] = {
    {"go build", "--strip-all"},
    {"go build -buildmode=pie", "--strip-sections"},
    {"go build -buildmode=pie " EXTERNAL "bfd'", "--strip-all"},
    {"go build -buildmode=pie " EXTERNAL "lld'", "--strip-all"},
    {NEWEST_GO " build", "--strip-all"},
    {NEWEST_GO " build -buildmode=pie", "--strip-sections"},
};

START_TEST(stripped_program_has_functions_lines_and_inlined_frames)
{
    shell_output("GOCACHE=$ROOT/build/go-cache %s -o twin " SOURCES "/inlines.go && "
                 "llvm-objcopy %s twin program",
                 builds[_i].build, builds[_i].strip);
    profile_listing("a=0x$(nm twin | sed -n 's/ [Tt] main.cold$//p') && "
                    "printf '%x: \\n' $(seq $((a)) $((a + $(./twin | wc -l) - 1)))");

    ck_assert_str_eq(shell_output(FRAMES " | sed 's/.*> //'"), shell_output("./twin"));
    assert_contains(shell_output(FRAMES),
                    "\nmain.cold (inlines.go:26) > main.twice (inlines.go:19) > "
                    "main.scramble (inlines.go:14)\n");
    ck_assert_str_eq(shell("sampler report").err, "");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("go symbols");
    TCase *tests = add_case(suite, "binaries");

    tcase_set_timeout(tests, 300);
    tcase_add_loop_test(tests, stripped_program_has_functions_lines_and_inlined_frames, 0,
                        COUNT(builds));
    return suite;
}
