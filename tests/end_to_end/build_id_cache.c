/* Names outlive a rebuild, and the build-id cache that keeps them is never in the way. */
#include <stdlib.h>
#include <unistd.h>

#include "support/profiled.h"

#define CC "gcc -O2 -g $ROOT/tests/programs/names/spin.c "
#define LIBRARY CC "-shared -fPIC "
#define RECORD "sampler record -o a.prof -- ./program"
#define BUILD_ID(file) "$(readelf -n " file " | sed -n 's/.*Build ID: //p')"
#define OWN_FOLDER "store/user-$(id -u)/"
#define NO_ID "-Wl,--build-id=none"

static void use_cache(void)
{
    setenv("SAMPLER_STORE", "store", 1);
}

static void assert_has_old_names(void)
{
    const struct outcome report = shell("sampler export --format folded a.prof");

    assert_contains(report.out, "entry;old_name;inlined_loop");
    assert_lacks(report.err, "no symbols");
}

static void assert_has_no_names(void)
{
    const struct outcome report = shell("sampler export --format folded a.prof");

    assert_lacks(report.out, "_name");
    assert_contains(report.err, "so its functions have no symbols");
    ck_assert_int_eq(report.status, 0);
}

#define SPLIT                                                                                      \
    " && objcopy --only-keep-debug program program.debug && strip program && "                     \
    "objcopy --add-gnu-debuglink=program.debug program"

/* Each is run twice, with a different $N. */
static const char *const builds[] = {
    CC "$N -o program",
    CC "$N -o program " NO_ID,
    CC "$N -o new && cat new >program && chmod +x program",
    CC "$N -o program" SPLIT,
    CC "$N -o program " NO_ID SPLIT,
    "mkdir -p program.d && " CC
    "$N -gsplit-dwarf -c -o program.d/a.o && gcc program.d/a.o -o program",
};

START_TEST(names_outlive_a_rebuild)
{
    shell_output("%s && " RECORD, builds[_i]);
    shell_output("N=-DNAME=new_name && %s && sampler record -o b.prof -- ./program", builds[_i]);
    assert_has_old_names();
    shell_output("rm -r program*");
    assert_has_old_names();
    assert_contains(shell_output("sampler export --format folded b.prof"), "new_name;inlined_loop");
    setenv("SAMPLER_STORE", "off", 1);
    assert_has_no_names();
}
END_TEST

#define PADDED " -Wl,--format=binary,padding,--format=default,-z,noexecstack"

/* In the second, some sections are too long to be read whole. */
static const char *const paddings[] = {"1", "20M"};

START_TEST(binary_with_no_build_id_is_known_by_its_contents)
{
    shell_output("head -c %s /dev/zero >padding && " CC NO_ID PADDED " -o old && " CC NO_ID PADDED
                 " -DNAME=new_name -o new && touch -d @1 old new && "
                 "[ $(stat -c %%s old) = $(stat -c %%s new) ]",
                 paddings[_i]);
    shell_output("cp -p old program && " RECORD " && cp -p new program && "
                 "sampler record -o b.prof -- ./program");
    assert_has_old_names();
    assert_contains(shell_output("sampler export --format folded b.prof"), "new_name");
    setenv("SAMPLER_STORE", "off", 1);
    assert_has_no_names();
    shell_output("cp old program");
    assert_has_old_names();
}
END_TEST

static const struct {
    const char *library, *program, *environment;
} searches[] = {
    {"", "-lspin -Wl,-rpath,$PWD/lib", ""},
    {"", "-lspin -Wl,-rpath,'/nowhere:$ORIGIN/lib',--disable-new-dtags", ""},
    {"", "-lspin", "LD_LIBRARY_PATH=/nowhere:lib"},
    {"", "lib/libspin.so", ""},
    {"", "-lspin -Wl,-rpath,$PWD/twin", "LD_PRELOAD=$PWD/lib/libspin.so"},
    {"", "-Dentry=middle -lmiddle -Wl,-rpath,$PWD/lib,--disable-new-dtags", ""},
    {NO_ID, "-lspin -Wl,-rpath,'${ORIGIN}/twin/../lib/'", ""},
    {NO_ID, "-lspin", "LD_LIBRARY_PATH=lib"},
};

/* libmiddle needs libspin, and has no search path of its own. */
START_TEST(record_keeps_the_programs_own_libraries)
{
    shell_output("mkdir lib twin && " LIBRARY "-DIS_LIBRARY -o lib/libspin.so %s && " LIBRARY
                 "-DIS_LIBRARY -DNAME=twin -o twin/libspin.so && " LIBRARY
                 "-DUSES_LIBRARY -Dmain=middle -Llib -lspin -o lib/libmiddle.so",
                 searches[_i].library);
    shell_output(CC "-DUSES_LIBRARY -Llib -o program %s && %s " RECORD " && rm -r lib program",
                 searches[_i].program, searches[_i].environment);
    shell_output("[ ! -e " OWN_FOLDER BUILD_ID("$(gcc -print-file-name=libc.so.6)") " ]");
    assert_has_old_names();
}
END_TEST

START_TEST(reading_fills_the_cache)
{
    shell_output(CC "-o program && SAMPLER_STORE=off " RECORD " && [ ! -e store ] && [ ! -e off ]");
    shell_output("sampler report a.prof && strip program");
    assert_has_old_names();
    shell_output("rm program");
    assert_has_old_names();
}
END_TEST

static const char *const spoilings[] = {
    "truncate -s 8000 $copy",
    CC "-DNAME=new_name -o $copy",
    "echo text >$copy",
    "chmod 777 " OWN_FOLDER,
};

START_TEST(copy_that_cannot_be_trusted_is_not_used)
{
    shell_output(CC "-o program && " RECORD
                    " && copy=$(ls " OWN_FOLDER BUILD_ID("program") "/*)"
                                                                    " && mv program aside && %s",
                 spoilings[_i]);
    assert_has_no_names();
    shell_output("chmod 700 " OWN_FOLDER " && mv aside program && " RECORD " && rm program");
    assert_has_old_names();
}
END_TEST

static const struct {
    const char *environment, *folder;
} homes[] = {
    {"HOME=$PWD/home", "home/.cache/sampler"},
    {"HOME=$PWD/home XDG_CACHE_HOME=relative", "home/.cache/sampler"},
    {"HOME=$PWD/home XDG_CACHE_HOME=$PWD/cache", "cache/sampler"},
    {"XDG_CACHE_HOME=$PWD/cache SAMPLER_STORE=deep/down", "deep/down"},
};

START_TEST(cache_is_where_it_is_asked_for_and_private)
{
    shell_output(CC "-o program && umask 0 && env -u SAMPLER_STORE -u XDG_CACHE_HOME %s " RECORD,
                 homes[_i].environment);
    shell_output("cmp program %s/*/" BUILD_ID("program") "/*", homes[_i].folder);
    ck_assert_str_eq(shell_output("find %s -perm /077", homes[_i].folder), "");
}
END_TEST

static const char *const obstacles[] = {
    "export SAMPLER_STORE=/proc/none",
    "touch store",
    "mkdir -m 500 store",
    "own=store/user-$(id -u) && mkdir -p $own && chmod 500 $own",
    "unset SAMPLER_STORE XDG_CACHE_HOME HOME",
    "ulimit -f 4", /* too little for the vdso too */
};

START_TEST(cache_that_cannot_be_written_fails_nothing)
{
    shell_output(CC "-o program");
    const struct outcome outcome =
        shell("%s bash -c '%s && $STAGE/" RECORD " && $STAGE/sampler export --format folded'",
              getuid() ? "" : "setpriv --reuid=65534 --regid=65534 --clear-groups", obstacles[_i]);

    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "old_name");
    assert_lacks(outcome.err, "store");
    ck_assert_str_eq(shell_output("find . -path './store/*' -type f"), "");
}
END_TEST

START_TEST(many_can_fill_it_at_once)
{
    shell_output(CC "-o program && for i in {1..8}; do sampler record -o $i.prof -- ./program & "
                    "done; wait; mv 1.prof a.prof");
    shell_output("cd " OWN_FOLDER BUILD_ID("program") " && [ $(ls -A | wc -l) = 1 ]");
    shell_output("rm program");
    assert_has_old_names();
}
END_TEST

/* The large builds are holes, which take no room on the disk. */
START_TEST(least_recently_used_goes_first)
{
    shell_output(CC "-o program && " RECORD " && cd " OWN_FOLDER " && touch -d '9 days ago' * && "
                    "mkdir aa bb && truncate -s 4G aa/1 && truncate -s 1M bb/1 && "
                    "touch -d '2 days ago' aa && touch -d '1 day ago' bb && touch ../notes");
    shell_output("rm program");
    assert_has_old_names();
    shell_output(CC "-DNAME=new_name -o program && sampler record -o b.prof -- ./program");

    ck_assert_str_eq(shell_output("ls " OWN_FOLDER " | grep -x .."), "bb\n");
    shell_output("[ -e store/notes ]");
    assert_has_old_names();
}
END_TEST

START_TEST(interrupted_copies_are_cleared_and_those_under_way_are_not)
{
    shell_output(CC "-o program && " RECORD " && echo part >" OWN_FOLDER ".drafts/.abcdef");
    ck_assert_int_eq(count_lines(shell_output("flock -s " OWN_FOLDER ".drafts " RECORD
                                              " && find store -type f -name '.*'")),
                     1);
    ck_assert_str_eq(shell_output(RECORD " && find store -type f -name '.*'"), "");
}
END_TEST

static const char *on_small_disk(const char *commands)
{
    return shell_output("mkdir disk && SAMPLER_STORE=disk/store unshare -rm bash -ec "
                        "'mount -t tmpfs -o size=40m none disk; %s'",
                        commands);
}

START_TEST(a_disk_that_is_full_for_a_moment_evicts_nothing)
{
    SKIP_UNLESS(shell("unshare -rm true").status == 0, "there are no user namespaces");
    shell_output(CC "-o program && " CC "-DNAME=new_name -o other");
    assert_contains(on_small_disk(RECORD
                                  "; rm program; fallocate -l 39M disk/filler; "
                                  "sampler record -o b.prof -- ./other; sampler report b.prof; "
                                  "rm disk/filler; sampler export --format folded a.prof"),
                    "old_name");
}
END_TEST

START_TEST(the_program_keeps_its_room_on_the_disk)
{
    SKIP_UNLESS(shell("unshare -rm true").status == 0, "there are no user namespaces");
    shell_output("cp $(which fallocate) program && truncate -s 15M program");
    on_small_disk(RECORD " -l 35M disk/result");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("build-id cache");
    TCase *tests = add_profiling_case(suite, "build-id cache");

    tcase_add_checked_fixture(tests, use_cache, NULL);
    tcase_add_loop_test(tests, names_outlive_a_rebuild, 0, COUNT(builds));
    tcase_add_loop_test(tests, binary_with_no_build_id_is_known_by_its_contents, 0,
                        COUNT(paddings));
    tcase_add_loop_test(tests, record_keeps_the_programs_own_libraries, 0, COUNT(searches));
    tcase_add_test(tests, reading_fills_the_cache);
    tcase_add_loop_test(tests, copy_that_cannot_be_trusted_is_not_used, 0, COUNT(spoilings));
    tcase_add_loop_test(tests, cache_is_where_it_is_asked_for_and_private, 0, COUNT(homes));
    tcase_add_loop_test(tests, cache_that_cannot_be_written_fails_nothing, 0, COUNT(obstacles));
    tcase_add_test(tests, many_can_fill_it_at_once);
    tcase_add_test(tests, least_recently_used_goes_first);
    tcase_add_test(tests, interrupted_copies_are_cleared_and_those_under_way_are_not);
    tcase_add_test(tests, a_disk_that_is_full_for_a_moment_evicts_nothing);
    tcase_add_test(tests, the_program_keeps_its_room_on_the_disk);
    return suite;
}
