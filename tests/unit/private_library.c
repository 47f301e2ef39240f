/* The loader for our copy of libunwind, and what that copy may call. */
#include "lifecycle/linking/private_library.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "signal/unwind/rules/libunwind_calls.h"
#include "support/shell.h"

static struct private_library library;

static int doubled(int number)
{
    return 2 * number;
}

static void *import(const char *name)
{
    return strcmp(name, "imported") == 0 ? doubled : NULL;
}

static void build(const char *compiler)
{
    shell_output("%s -O2 -shared -fPIC $ROOT/tests/programs/parts/self_contained.c -o test.so",
                 compiler);
}

static const char *const compilers[] = {
    "gcc",
    "gcc -Wl,-z,now -fno-plt",
    "gcc -Wl,-z,pack-relative-relocs",
    "gcc -Wl,-z,max-page-size=0x200000",
    "gcc -fuse-ld=gold",
};

static void check_it_works(void)
{
    ck_assert(private_library_load(&library, "test.so", import));
    int (*sum)(void) = private_library_find(&library, "sum_of_everything");

    ck_assert_int_eq(sum(), 2000 + 20000 + 199 * 7 + 30);
    ck_assert_ptr_null(private_library_find(&library, "imported"));
    ck_assert_ptr_null(private_library_find(&library, "sum_of_nothing"));
    ck_assert_ptr_null(dlopen("./test.so", RTLD_LAZY | RTLD_NOLOAD));
}

START_TEST(a_library_works_however_it_was_linked)
{
    build(compilers[_i]);
    check_it_works();
}

static const char needs_code_run_at_load[] =
    "gcc -shared -fPIC -x c -o test.so - <<<'void *pick(void) { return 0; } "
    "static void f(void) __attribute__((ifunc(\"pick\"))); void g(void) { f(); }'";

static const char *const spoilers[] = {
    "rm test.so",
    "truncate -s 100 test.so",
    "truncate -s 9000 test.so",
    "cp $ROOT/README.md test.so",
    "gcc -shared -fPIC -Wl,--hash-style=sysv -x c /dev/null -o test.so",
    needs_code_run_at_load,
};

/* `ld -z mark-plt` puts the offset of each slot's PLT entry in the addend, which must be ignored.
 */
START_TEST(a_marked_plt_does_not_move_the_imports)
{
    build("gcc");
    const long table = strtol(
        shell_output("readelf -rW test.so | grep -oP \"rela.plt' at offset \\K\\w+\""), NULL, 16);
    shell_output("printf '\\x30\\x10' | dd of=test.so bs=1 seek=%zu conv=notrunc status=none",
                 (size_t)table + offsetof(ElfW(Rela), r_addend));
    assert_contains(shell_output("readelf -rW test.so | grep JUMP_SLOT"), "+ 1030");
    check_it_works();
}

START_TEST(a_file_that_will_not_do_is_refused)
{
    build("gcc");
    shell_output("%s", spoilers[_i]);
    ck_assert(!private_library_load(&library, "test.so", import));
}

static void call_import(void *name)
{
    ((void (*)(void))libunwind_import(name))();
}

START_TEST(a_call_that_libunwind_may_not_make_ends_only_its_job)
{
    ck_assert(!libunwind_run(call_import, "abort"));
    ck_assert(libunwind_run(call_import, "pthread_mutex_lock"));
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("private library");
    TCase *tests = add_case(suite, "loading");

    tcase_add_loop_test(tests, a_library_works_however_it_was_linked, 0, COUNT(compilers));
    tcase_add_test(tests, a_marked_plt_does_not_move_the_imports);
    tcase_add_loop_test(tests, a_file_that_will_not_do_is_refused, 0, COUNT(spoilers));
    tcase_add_test(tests, a_call_that_libunwind_may_not_make_ends_only_its_job);
    return suite;
}
