#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/suite.h"

enum { TIMEOUT_SECONDS = 120 };

static char scratch[] = "/tmp/sampler-test-XXXXXX";

static void enter_empty_folder(void)
{
    char folder[PATH_MAX];

    snprintf(folder, sizeof folder, "%s/XXXXXX", scratch);
    ck_assert(mkdtemp(folder) && chmod(folder, 0777) == 0 && chdir(folder) == 0);
}

TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);

    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, enter_empty_folder, NULL);
    suite_add_tcase(suite, tests);
    return tests;
}

void report_skipped(const char *reason)
{
    const char *in_ci = getenv("CI");

    ck_assert_msg(!in_ci || !*in_ci, "could not be tested: %s", reason);
    printf("skipped: %s: %s\n", tcase_name(), reason);
    fflush(stdout);
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return (mixed ^ mixed >> 31) % bound;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* Tests leave the source tree, so their commands find it and its products through these. */
static int export_locations(void)
{
    char root[PATH_MAX], text[4 * PATH_MAX];

    if (!getcwd(root, sizeof root) || access("tests/support", F_OK) != 0)
        return -1;
    setenv("ROOT", root, 1);
    snprintf(text, sizeof text, "%s/build/tests/programs", root);
    setenv("PROGRAMS", text, 1);
    snprintf(text, sizeof text, "%s/build:%s", root, getenv("PATH"));
    setenv("PATH", text, 1);
    unsetenv("MAKEFLAGS");
    return setenv("LC_ALL", "C.UTF-8", 1);
}

int main(void)
{
    if (export_locations() != 0 || !mkdtemp(scratch) || chmod(scratch, 0755) != 0) {
        perror("tests need the top of the source tree as their folder, and /tmp");
        return 1;
    }
    SRunner *runner = srunner_create(make_suite());
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner), run = srunner_ntests_run(runner);
    if (run == 0)
        puts("This suite ran no test.");
    srunner_free(runner);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return failed != 0 || run == 0;
}
