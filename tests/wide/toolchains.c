/* One program with a known call tree gives that tree, whatever built it. */
#include "support/instructions.h"

static const char *const compilers[] = {"gcc", "clang"};
static const char *const levels[] = {"-O0", "-O2", "-O2 -flto"};
static const char *const positions[] = {"-fpie -pie", "-fno-pie -no-pie"};
static const char *const formats[] = {"-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gsplit-dwarf"};
static const char *const linkers[] = {"bfd", "gold", "lld", "mold"};

enum { BUILDS = COUNT(compilers) * COUNT(levels) * COUNT(positions) * COUNT(formats) };

#define PICK(choices, number) pick(choices, COUNT(choices), number)

static const char *pick(const char *const *choices, int count, int *number)
{
    const char *choice = choices[*number % count];

    *number /= count;
    return choice;
}

/* All that is under `spin` counts with it, and stacks that do not reach it are left out. */
#define TREE "sed -n 's/;spin[; ].*//p' stacks | sed 's/^_start;.*;main;/main;/' | LC_ALL=C sort -u"

START_TEST(call_tree_is_the_known_one)
{
    int number = _i;
    const char *compiler = PICK(compilers, &number), *level = PICK(levels, &number);
    const char *position = PICK(positions, &number), *format = PICK(formats, &number);
    const bool is_gcc_lto = strcmp(compiler, "gcc") == 0 && strstr(level, "-flto");
    char build[128];

    /* gcc says that it cannot split with LTO, and writes a broken file if the link asks it to. */
    if (is_gcc_lto && strstr(format, "split"))
        format = "-gdwarf-5 -gz";
    snprintf(build, sizeof build, "%s -w %s %s %s", compiler, level, position, format);
    shell_output("%s -c " SOURCES "/tree.c && %s -DSECOND_UNIT -c " SOURCES "/tree.c -o second.o",
                 build, build);
    for (int i = 0; i < COUNT(linkers); i++) {
        /* lld cannot run gcc's optimiser, so it gets the object that comes out of that. */
        const bool is_optimised_first = is_gcc_lto && strcmp(linkers[i], "lld") == 0;
        if (is_optimised_first)
            shell_output("%s -no-pie -r -flinker-output=nolto-rel tree.o second.o -o both.o",
                         build);
        shell_output("%s -fuse-ld=%s %s -o program && sampler record -o a.prof -- ./program", build,
                     linkers[i], is_optimised_first ? "both.o" : "tree.o second.o");
        const struct outcome read = shell("sampler export --format folded a.prof >stacks && " TREE);

        assert_lacks(read.err, "may lack symbols");
        ck_assert_msg(strcmp(read.out, "main;other_unit;by_pointer\n"
                                       "main;other_unit;recurse;recurse\n"
                                       "main;outer;inlined_middle\n") == 0,
                      "%s with %s:\n%s%s", build, linkers[i], read.out, read.err);
    }
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("toolchains");
    TCase *tests = add_case(suite, "matrix");

    tcase_add_loop_test(tests, call_tree_is_the_known_one, 0, BUILDS);
    return suite;
}
