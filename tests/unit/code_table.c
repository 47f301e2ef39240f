/* The table of generated code, against an array with an owner for every byte. */
#include "signal/record/code_table.h"

#include <stdio.h>
#include <stdlib.h>

#include "format/sink.h"
#include "support/suite.h"

enum { BYTES = 1 << 18, STEPS = 40000, BASE = 0x7f0000 };

/* What the map has said, and what a reader of the records would believe. */
static int truth[BYTES], told[BYTES];

static void paint(int *owners, const struct code_record *code)
{
    char name[16] = "";

    memcpy(name, code->name.data, code->name.size);
    const int owner = (int)strtol(name, NULL, 10);
    for (uint64_t i = 0; i < code->size; i++)
        owners[code->address - BASE + i] = owner;
}

enum { SEEDS = 3 };

START_TEST(a_reader_gets_the_newest_name_of_each_sampled_address)
{
    struct code_table table = {0};
    unsigned seed = (unsigned)_i;
    int wrong = 0;

    for (int step = 1; step <= STEPS; step++) {
        char name[16];
        const int size = 1 + rand_r(&seed) % (step % 500 ? 100 : 20000);
        struct code_record code = {BASE + (uint64_t)(rand_r(&seed) % (BYTES - size)),
                                   (uint64_t)size,
                                   .name = {name, (size_t)snprintf(name, sizeof name, "%d", step)}};
        paint(truth, &code);
        if (code_table_add(&table, &code))
            paint(told, &code);

        const int sampled = rand_r(&seed) % BYTES;
        if (code_table_use(&table, BASE + (uint64_t)sampled, &code))
            paint(told, &code);
        wrong += told[sampled] != truth[sampled];
    }
    ck_assert_int_eq(wrong, 0);
    code_table_free(&table);
}

START_TEST(a_name_is_written_once_to_a_file_and_only_if_it_is_sampled)
{
    struct code_table table = {0};
    struct code_record code;

    ck_assert(!code_table_use(&table, 0x2008, &code));
    ck_assert(
        !code_table_add(&table, &(struct code_record){0x1000, 16, bytes_of_text("early"), 0}));
    ck_assert(code_table_add(&table, &(struct code_record){0x2000, 16, bytes_of_text("late"), 0}));
    ck_assert(!code_table_use(&table, 0x2000, &code));
    ck_assert(code_table_use(&table, 0x100f, &code) && code.address == 0x1000 && code.size == 16);
    ck_assert(!code_table_use(&table, 0x1000, &code));
    code_table_mark_all_unwritten(&table);
    ck_assert(code_table_use(&table, 0x1000, &code));
    code_table_free(&table);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("code table");
    TCase *tests = tcase_create("code table");

    suite_add_tcase(suite, tests);
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, a_reader_gets_the_newest_name_of_each_sampled_address, 0, SEEDS);
    tcase_add_test(tests, a_name_is_written_once_to_a_file_and_only_if_it_is_sampled);
    return suite;
}
