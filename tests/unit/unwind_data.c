/* Our own reading of .eh_frame, held against libunwind's and the linker's on real libraries. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "lifecycle/linking/libunwind_loader.h"
#include "signal/unwind/modules/modules.h"
#include "signal/unwind/rules/code.h"
#include "signal/unwind/rules/derive.h"
#include "signal/unwind/rules/eh_frame.h"
#include "signal/unwind/rules/fde_index.h"
#include "signal/unwind/rules/plain_cfi.h"
#include "signal/unwind/rules/rule_lookup.h"
#include "support/suite.h"

enum { TRIALS = 20000 };

static const struct {
    const char *file, *function;
} libraries[] = {{"libc.so.6", "qsort"}, {"libm.so.6", "erf"}, {"libstdc++.so.6", "__cxa_throw"}};

static struct module module;
static struct segment code;

static void load(int number)
{
    void *library = dlopen(libraries[number].file, RTLD_NOW);

    ck_assert_ptr_nonnull(library);
    const uintptr_t function = (uintptr_t)dlsym(library, libraries[number].function);
    libunwind_load("", "");
    ck_assert(modules_find(function, &module));
    code = module_segment_with(&module, function, PF_X);
}

static uintptr_t any_address(uint64_t *seed)
{
    return code.address + random_below(seed, code.size);
}

static uint64_t word_of(struct rule rule)
{
    uint64_t word;

    memcpy(&word, &rule, sizeof word);
    return word;
}

START_TEST(plain_rules_are_those_that_libunwind_gives)
{
    uint64_t seed = 1;
    int known = 0, plain = 0;

    load(_i);
    for (int trial = 0; trial < TRIALS; trial++) {
        const uintptr_t address = any_address(&seed);
        const struct rule ours = plain_cfi_rule(&module, address, &(struct address_range){0, 0});
        const struct rule theirs = derive_rule(&module, address, NULL);

        known += theirs.kind != RULE_NONE;
        plain += ours.kind != RULE_NONE;
        if (ours.kind != RULE_NONE && word_of(ours) != word_of(theirs))
            ck_abort_msg("at %#lx: %#lx, not %#lx", address - module.bias, word_of(ours),
                         word_of(theirs));
    }
    ck_assert_int_gt(known, TRIALS / 5);
    ck_assert_int_gt(plain, known * 9 / 10);
}

/* Neighbours are asked for in turn, so that most are answered by what another left in the cache. */
START_TEST(a_cached_rule_is_that_of_the_instruction_itself)
{
    enum { NEIGHBOURS = 600 };
    uint64_t seed = 3;
    int compared = 0;

    load(_i);
    for (int trial = 0; trial < TRIALS / NEIGHBOURS; trial++) {
        const uintptr_t first = any_address(&seed);
        for (uintptr_t i = 0; i < NEIGHBOURS; i++) {
            const uintptr_t address = trial % 2 ? first + i : first - i;
            const struct rule own = plain_cfi_rule(&module, address, &(struct address_range){0, 0});
            struct rule cached;
            if (own.kind == RULE_NONE || code_is_signal_return(code_in(&module, address), address))
                continue;
            if (!rule_lookup(&module, address, true, &cached) || word_of(cached) != word_of(own))
                ck_abort_msg("at %#lx", address - module.bias);
            compared++;
        }
    }
    ck_assert_int_gt(compared, TRIALS / 10);
}

START_TEST(without_the_header_the_same_entries_are_found)
{
    uint64_t seed = 2;
    int found = 0;

    load(_i);
    struct module headless = module;
    headless.unwind_index = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const uintptr_t address = any_address(&seed);
        const uintptr_t expected = fde_index_find(&module, address);

        found += expected != 0;
        if (fde_index_find(&headless, address) != expected)
            ck_abort_msg("another entry for %#lx", address - module.bias);
    }
    ck_assert_int_gt(found, TRIALS / 5);
}

/* The start of libc's .eh_frame, copied to where the sanitizer guards its ends. */
START_TEST(damaged_entries_are_read_within_their_segment)
{
    enum { BYTES = 2048 };
    uint8_t *const copy = malloc(BYTES);
    uint64_t seed = 3;
    int read = 0;

    load(0);
    const int32_t *const to_section = (const int32_t *)module.unwind_index + 1;
    for (int trial = 0; trial < TRIALS / 10; trial++) {
        const struct segment section = {module.unwind_index, copy, BYTES - random_below(&seed, 32)};
        enum eh_frame_entry kind;
        struct fde fde;

        memcpy(copy, (const char *)to_section + *to_section, BYTES);
        for (int i = 0; i < 8; i++)
            copy[random_below(&seed, BYTES)] = (uint8_t)random_below(&seed, 256);
        for (uintptr_t at = section.address;
             (kind = eh_frame_read(section, &at, &fde)) != EH_FRAME_END;) {
            read += kind == EH_FRAME_FDE;
            if (kind == EH_FRAME_FDE &&
                (const uint8_t *)fde.program.data + fde.program.size > copy + section.size)
                ck_abort_msg("an entry ends past the section in trial %d", trial);
        }
    }
    ck_assert_int_gt(read, TRIALS / 10);
    free(copy);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("unwind data");
    TCase *tests = add_case(suite, "eh_frame");

    tcase_add_loop_test(tests, plain_rules_are_those_that_libunwind_gives, 0, COUNT(libraries));
    tcase_add_loop_test(tests, a_cached_rule_is_that_of_the_instruction_itself, 0,
                        COUNT(libraries));
    tcase_add_loop_test(tests, without_the_header_the_same_entries_are_found, 0, COUNT(libraries));
    tcase_add_test(tests, damaged_entries_are_read_within_their_segment);
    return suite;
}
