/* The build takes the flags that distributions set, and the result still works. */
#include "support/heap.h"
#include "support/targets.h"

static const char *const flags[] = {
    "CFLAGS='-O2 -g -flto=auto -fstack-protector-strong -fstack-clash-protection -fcf-protection "
    "-fno-omit-frame-pointer -Werror=format-security -Wp,-D_FORTIFY_SOURCE=3 "
    "-frecord-gcc-switches' CPPFLAGS=-Wdate-time LDFLAGS='-flto=auto -Wl,-z,relro,-z,now "
    "-Wl,--as-needed -Wl,--build-id=0xfeedface'",
    "CC=clang CFLAGS='-O1 -fstack-protector-all -frecord-gcc-switches' "
    "CPPFLAGS=-D_FORTIFY_SOURCE=2 "
    "LDFLAGS='-fuse-ld=lld -Wl,--build-id=0xfeedface'",
};

static const char *const targets[] = {
    "tests/programs/targets/own_libc_functions.c",
    "tests/programs/targets/altstack_segv.c",
    "tests/programs/targets/fork_from_threads.c",
};

START_TEST(a_hardened_build_takes_every_flag_and_works)
{
    shell_output("mkdir tree && cd tree && cp -r $ROOT/{Makefile,lib,include,tools,demo,docs} . && "
                 "ln -s $ROOT/tests . && %s make -s -j2 all",
                 flags[_i]);
    shell_output("for file in tree/build/{sampler,libsampler*.so}; do "
                 "readelf -nS $file | grep -cE 'feedface|GCC.command' | grep -qx 2 || exit; done");
    shell_output("$ROOT/tests/rules/exports.sh tree/build/libsampler.so");
    for (int i = 0; i < COUNT(targets); i++) {
        shell_output("rm -f test.prof");
        check_target(targets[i], 0, "LD_PRELOAD=$PWD/tree/build/libsampler.so");
    }
    assert_contains(shell_output("tree/build/sampler report test.prof"), "burn_");
    shell_output(
        "tree/build/sampler record --heap=1 --locks -o test.prof $STAGE/parts/calls_plugin "
        "$STAGE/parts/new_and_delete.so");
    assert_every_new_was_seen();
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("packagers' flags");
    TCase *tests = add_profiling_case(suite, "flags");

    tcase_set_timeout(tests, 600); /* each test builds the whole project */
    tcase_add_loop_test(tests, a_hardened_build_takes_every_flag_and_works, 0, COUNT(flags));
    return suite;
}
