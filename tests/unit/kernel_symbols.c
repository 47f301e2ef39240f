#include "attach/perf/kernel_symbols.h"

#include <string.h>

#include "support/suite.h"

static const char kallsyms[] = "ffffffff81000000 T _stext\n"
                               "ffffffff81000000 T startup\n"
                               "ffffffff81000100 t vfs_read.cold\n"
                               "ffffffff81000200 T _etext\n"
                               "ffffffff82000000 D jiffies\n"
                               "ffffffffc0002000 t ext4_sync\t[ext4]\n"
                               "ffffffffc0000000 t ext4_open\t[ext4]\n"
                               "ffffffffc0100000 t bpf_prog_a\t[bpf]\n"
                               "ffffffffc0200000 t bpf_prog_b\t[bpf]\n";

static const struct {
    uint64_t address;
    const char *name;
} places[] = {
    {0xffffffff80ffffff, NULL},         {0xffffffff81000000, "startup"},
    {0xffffffff810001ff, "vfs_read"},   {0xffffffff81000200, NULL},
    {0xffffffff82000001, NULL},         {0xffffffffc0001fff, "ext4_open"},
    {0xffffffffc0002010, "ext4_sync"},  {0xffffffffc0050000, NULL},
    {0xffffffffc0100010, "bpf_prog_a"}, {0xffffffffc0150000, NULL},
};

static bool read_text(struct kernel_symbols *symbols, const char *text)
{
    FILE *file = fmemopen((void *)text, strlen(text), "r");
    const bool ok = kernel_symbols_read(symbols, file);

    fclose(file);
    return ok;
}

START_TEST(an_address_has_its_own_name_or_none)
{
    struct kernel_symbols symbols = {0};

    ck_assert(read_text(&symbols, kallsyms));
    ck_assert_pstr_eq(kernel_symbols_find(&symbols, places[_i].address), places[_i].name);
    kernel_symbols_free(&symbols);
}
END_TEST

START_TEST(hidden_addresses_name_nothing)
{
    struct kernel_symbols symbols = {0};

    ck_assert(!read_text(&symbols, "0000000000000000 T startup\n"));
    ck_assert_ptr_null(kernel_symbols_find(&symbols, 0xffffffff81000000));
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("kernel_symbols");
    TCase *tests = add_case(suite, "kernel_symbols");

    tcase_add_loop_test(tests, an_address_has_its_own_name_or_none, 0, COUNT(places));
    tcase_add_test(tests, hidden_addresses_name_nothing);
    return suite;
}
