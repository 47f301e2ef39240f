/* The targets and the tests of signals pass on Debian 13, whose glibc 2.41 makes its system calls
 * in another way, and has pidfd_spawn. All is built there too, so that it binds the newer versions.
 */
#include <unistd.h>

#include "support/shell.h"

#define PACKAGES                                                                                   \
    "make gcc g++ libc6-dev libunwind-dev zlib1g-dev libdw-dev libelf-dev libiberty-dev "          \
    "libzstd-dev check "                                                                           \
    "libjansson-dev "                                                                              \
    "pkg-config"

enum { PATIENCE_SECONDS = 1800 }; /* the root may have to be fetched */

START_TEST(no_program_is_harmed_on_debian_13)
{
    SKIP_UNLESS(getuid() == 0, "making a Debian root needs root");

    shell_output("cp -r $ROOT/{Makefile,lib,include,tools,demo,docs,tests} .");
    const struct outcome run =
        shell("root=$($ROOT/.ci/debian-root trixie " PACKAGES ") && "
              "env -u CC -u CK_RUN_CASE $ROOT/.ci/in-root $root sh -c "
              "'getconf GNU_LIBC_VERSION && make -sk -j2 test-end_to_end-targets "
              "test-end_to_end-signals' 2>&1");
    ck_assert_msg(run.status == 0, "%.3000s%.500s", run.out, run.err);
    assert_contains(run.out, "glibc 2.41");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("newer glibc");
    TCase *tests = add_case(suite, "trixie");

    tcase_set_timeout(tests, PATIENCE_SECONDS);
    tcase_add_test(tests, no_program_is_harmed_on_debian_13);
    return suite;
}
