#include "support/shell.h"

START_TEST(installed_from_the_tarball_it_works_without_the_sources)
{
    shell_output("make -s -C \"$ROOT\" dist && tar xf \"$ROOT/build/sampler-" SAMPLER_VERSION
                 ".tar.gz\"");
    ck_assert_str_eq(shell_output("ls"), "sampler-" SAMPLER_VERSION "\n");
    shell_output("make -s -j2 -C sampler-* CFLAGS=-O0 install DESTDIR=$PWD/root PREFIX=/opt/s && "
                 "cp sampler-*/demo/*.c . && mv sampler-* hidden");

    shell_output("gcc -O2 split.c -o split && root/opt/s/bin/sampler record ./split --slice 5 "
                 "--seconds 0.3");
    assert_contains(shell_output("root/opt/s/bin/sampler report"), "secondMethod");
    shell_output("g++ -x c++ labels.c -o labels $(PKG_CONFIG_SYSROOT_DIR=$PWD/root "
                 "PKG_CONFIG_PATH=root/opt/s/lib/pkgconfig pkg-config --cflags --libs sampler) && "
                 "LD_LIBRARY_PATH=root/opt/s/lib ./labels && test -s labels.prof");
    assert_contains(shell_output("readelf -d labels"), SAMPLER_SONAME);
    assert_contains(shell_output("cat root/opt/s/share/man/man1/sampler.1"), "SAMPLER_OUTPUT");

    shell_output("make -s -C hidden uninstall DESTDIR=$PWD/root PREFIX=/opt/s");
    ck_assert_str_eq(shell_output("find root ! -type d"), "");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("install");

    tcase_add_test(add_case(suite, "install"),
                   installed_from_the_tarball_it_works_without_the_sources);
    return suite;
}
