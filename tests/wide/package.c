/* The tarball and the .deb, as a user gets them. */
#include <unistd.h>

#include "support/heap.h"
#include "support/targets.h"

#define NAME "sampler-" SAMPLER_VERSION "-linux-x86_64"
#define UNPACK "tar xf $ROOT/build/" NAME ".tar.gz --strip-components=1 -C "
#define SPLIT "split --slice 5 --seconds 0.5"

/* Runs what follows as an ordinary user, in the folder `root`. */
#define IN_BARE_ROOT                                                                               \
    "unshare --mount sh -c 'mount -t proc proc root/proc && exec chroot --userspec=65534:65534 "   \
    "root \"$@\"' - "

/* Built without frame pointers, so that whole stacks show that libunwind was found. */
static void assert_split_is_whole(const json_t *report)
{
    ck_assert_double_ge(share_of_whole_stacks(report), 0.97);
    ck_assert_double_ge(total_percent(report, "main"), 95);
    ck_assert_double_ge(total_percent(report, "secondMethod"), 20);
    assert_lacks(json_dumps(report, 0), "libunwind");
}

static void make_bare_root(const char *folder)
{
    shell_output("glibc=$($ROOT/tools/package/sysroot.sh x86_64)/glibc && "
                 "mkdir -p root/{proc,lib64} 'root%s' && chmod 777 root && " UNPACK "'root%s' && "
                 "cp -a $glibc/lib64/{ld,lib{c,m,dl,pthread,rt}}[-.]* root/lib64 && "
                 "gcc --sysroot=$glibc -B$glibc/usr/lib64 -L$glibc/usr/lib64 -O2 -g -pthread "
                 "$ROOT/demo/split.c -Wl,--compress-debug-sections=zstd -o root/split",
                 folder, folder);
}

static const char *const tarball_folders[] = {"/opt/sampler", "/home/a user/.tools"};

START_TEST(the_tarball_needs_only_the_oldest_glibc)
{
    SKIP_UNLESS(getuid() == 0, "entering another root takes root");
    make_bare_root(tarball_folders[_i]);
    shell_output(IN_BARE_ROOT "'%s/bin/sampler' record /" SPLIT, tarball_folders[_i]);
    assert_split_is_whole(
        shell_json(IN_BARE_ROOT "'%s/bin/sampler' report --json", tarball_folders[_i]));
    assert_contains(
        shell_output(IN_BARE_ROOT "'%s/bin/sampler' report --by line", tarball_folders[_i]),
        "split.c:");
}

START_TEST(recording_from_outside_finds_the_bundled_libunwind)
{
    SKIP_UNLESS(getuid() == 0, "entering another root takes root");
    SKIP_UNLESS(perf_is_allowed(AS_USER), "perf events are denied");
    make_bare_root("/opt");
    shell_output(IN_BARE_ROOT "/opt/bin/sampler record --outside /" SPLIT);
    assert_split_is_whole(shell_json(IN_BARE_ROOT "/opt/bin/sampler report --json"));
}

static const char *const ways_to_preload[] = {"$PWD/unpacked/lib/libsampler.so",
                                              "unpacked/lib/libsampler.so", "$PWD/link.so"};

START_TEST(a_bare_preload_works_from_anywhere)
{
    shell_output("mkdir unpacked && " UNPACK
                 "unpacked && ln -s unpacked/lib/libsampler.so link.so");
    const struct outcome run =
        shell("LD_PRELOAD=%s SAMPLER_OUTPUT=test.prof $STAGE/demo/" SPLIT, ways_to_preload[_i]);
    ck_assert_str_eq(run.err, "");
    assert_split_is_whole(shell_json("unpacked/bin/sampler report --json test.prof"));
    assert_contains(shell_output("LD_PRELOAD=%s cat /proc/self/maps", ways_to_preload[_i]),
                    "unpacked/lib/sampler/libunwind");
}

/* A space in the path makes `record` put lib/ on the loader's path. */
START_TEST(what_is_bundled_shadows_nothing)
{
    static const char *const targets[] = {"own_libunwind", "own_library_versions"};

    shell_output("mkdir 'a b' && " UNPACK "'a b'");
    ck_assert_str_eq(shell_output("find 'a b/lib' -maxdepth 1 ! -type d ! -name 'libsampler*'"),
                     "");
    for (int i = 0; i < COUNT(targets); i++)
        ck_assert_str_eq(shell_output("'a b/bin/sampler' record $STAGE/targets/%s", targets[i]),
                         "ok\n");
    shell_output("$ROOT/tests/rules/exports.sh 'a b/lib/libsampler.so'");
}

START_TEST(the_tarball_records_the_heap)
{
    shell_output("mkdir 'a b' && " UNPACK "'a b' && "
                 "'a b/bin/sampler' record --heap=1 --locks -o test.prof " HEAP_CASE "every_call");
    assert_every_call_was_seen();
}

START_TEST(the_tarball_holds_all_that_is_installed)
{
    shell_output("mkdir p && " UNPACK "p");
    shell_output(
        "cd p/share && test -s man/man1/sampler.1 -a -s bash-completion/completions/sampler "
        "-a -s zsh/site-functions/_sampler -a -s fish/vendor_completions.d/sampler.fish");
    shell_output(
        "cd p/share/doc/sampler && for source in $(awk '/^    /{print $1}' copyright); do "
        "grep -qi copyright licences/$source || exit; done; grep -q '^    libunwind ' copyright");
    shell_output(
        "gcc $ROOT/demo/labels.c -o labels $(PKG_CONFIG_PATH=p/lib/pkgconfig pkg-config "
        "--cflags --libs sampler) && LD_LIBRARY_PATH=p/lib ./labels && test -s labels.prof");
    shell_output("p/bin/sampler record -o java.prof java -cp $ROOT/build/demo Split 1 5");
    assert_contains(shell_output("p/bin/sampler report java.prof"), "Split.secondMethod");
}

START_TEST(the_deb_installs_works_and_leaves_nothing_behind)
{
    SKIP_UNLESS(getuid() == 0, "entering another root takes root");
    shell_output("cp $ROOT/build/sampler_" SAMPLER_VERSION "_amd64.deb $STAGE/demo/split .");
    shell_output(
        "$ROOT/.ci/in-root $($ROOT/.ci/debian-root bookworm libc6) bash -ec '"
        "find /usr /etc | sort >before; dpkg -i sampler_*.deb; sampler record --heap --locks "
        "./" SPLIT "; "
        "sampler report --json >report.json; LD_PRELOAD=libsampler.so.0 cat /proc/self/maps >maps; "
        "ldconfig -p >known; dpkg -r sampler; find /usr /etc | sort >after; ldconfig -p "
        ">forgotten'");
    assert_split_is_whole(shell_json("cat report.json"));
    assert_contains(shell_output("cat maps"), "/usr/lib/sampler/libunwind");
    assert_contains(shell_output("cat known"), SAMPLER_SONAME);
    assert_lacks(shell_output("cat known"), "libunwind");
    assert_lacks(shell_output("cat forgotten"), "libsampler");
    shell_output("diff before after >&2");
}

START_TEST(lintian_finds_no_error_that_is_not_explained)
{
    shell_output("lintian --fail-on error $ROOT/build/sampler_" SAMPLER_VERSION "_amd64.deb >&2");
}

/* As the file `copyright` tells users to, with a libiberty that gives all Rust symbols one name. */
START_TEST(the_tool_can_be_relinked_from_what_the_package_holds)
{
    shell_output("echo 'int rust_demangle_callback(const char *symbol, int options, "
                 "void put(const char *, unsigned long, void *), void *to) "
                 "{ put(\"relinked\", 8, to); return 1; }' | gcc -c -x c - -o rust-demangle.o && "
                 "mkdir p mine && cp $(gcc -print-file-name=libiberty.a) mine && "
                 "objcopy --redefine-sym rust_demangle_callback=old mine/libiberty.a && "
                 "ar qs mine/libiberty.a rust-demangle.o");
    shell_output(UNPACK "p && tar xf p/share/doc/sampler/source.tar.gz && cd sampler-*/ && "
                        "make build/sampler CFLAGS=-O0 LDFLAGS=-L$PWD/../mine && "
                        "cp build/sampler ../p/bin");
    assert_contains(shell_output("echo 'main;_RNvC1a1b 1' | p/bin/sampler report -"), "relinked");
    shell_output("p/bin/sampler record $STAGE/demo/" SPLIT);
    assert_split_is_whole(shell_json("p/bin/sampler report --json"));
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("package");
    TCase *tests = add_profiling_case(suite, "tarball");

    tcase_add_loop_test(tests, the_tarball_needs_only_the_oldest_glibc, 0, COUNT(tarball_folders));
    tcase_add_test(tests, recording_from_outside_finds_the_bundled_libunwind);
    tcase_add_loop_test(tests, a_bare_preload_works_from_anywhere, 0, COUNT(ways_to_preload));
    tcase_add_test(tests, what_is_bundled_shadows_nothing);
    tcase_add_test(tests, the_tarball_records_the_heap);
    tcase_add_test(tests, the_tarball_holds_all_that_is_installed);

    tests = add_profiling_case(suite, "source");
    tcase_set_timeout(tests, 600);
    tcase_add_test(tests, the_tool_can_be_relinked_from_what_the_package_holds);

    tests = add_profiling_case(suite, "deb");
    tcase_set_timeout(tests, 900); /* the first run makes a Debian root */
    tcase_add_test(tests, the_deb_installs_works_and_leaves_nothing_behind);
    tcase_add_test(tests, lintian_finds_no_error_that_is_not_explained);
    return suite;
}
