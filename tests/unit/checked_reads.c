/* Checked reads agree with the protection that the test gave each page. */
#include <sys/mman.h>

#include "signal/base/memory.h"
#include "signal/base/sys.h"
#include "support/suite.h"

enum { PAGES = 600, SEEDS = 4 };

START_TEST(a_read_succeeds_just_where_its_pages_are_readable)
{
    uint8_t *pages = mmap(NULL, PAGES * arch_page_bytes(), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANON, -1, 0);
    uint64_t seed = (uint64_t)_i + 1;
    bool is_closed[PAGES];
    int wrong = 0, refused = 0;

    memset(pages, 7, PAGES * arch_page_bytes());
    for (size_t i = 0; i < PAGES; i++) {
        is_closed[i] = i == PAGES - 1 || random_below(&seed, 100) == 0;
        if (is_closed[i])
            ck_assert_int_eq(mprotect(pages + i * arch_page_bytes(), arch_page_bytes(), PROT_NONE),
                             0);
    }
    for (int walk = 0; walk < 50; walk++) {
        const size_t longest_step = arch_page_bytes() / 2 << random_below(&seed, 6);
        size_t at = random_below(&seed, PAGES * arch_page_bytes() / 2);
        struct memory memory = {.file = -1, .trusts_earlier_walks = walk % 2};
        memory_enter_stack(&memory, (uintptr_t)pages + at);
        for (; at + WORD_BYTES <= PAGES * arch_page_bytes();
             at += random_below(&seed, longest_step)) {
            const bool expected =
                !is_closed[at / arch_page_bytes()] && !is_closed[(at + 7) / arch_page_bytes()];
            uint64_t word = 0;
            wrong += memory_read(&memory, (uintptr_t)pages + at, &word) != expected ||
                     word != (expected ? 0x0707070707070707 : 0);
            refused += !expected;
        }
    }
    memory_doubt_all();
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_gt(refused, 0);
}

static const uintptr_t far_addresses[] = {0, 8, 4095, UINTPTR_MAX - 7, UINTPTR_MAX};

START_TEST(the_ends_of_the_address_space_are_refused)
{
    struct memory memory = {.file = -1};

    ck_assert(!memory_read(&memory, far_addresses[_i], &(uint64_t){0}));
    ck_assert(!memory_is_readable(far_addresses[_i]));
    memory.trusts_earlier_walks = true;
    ck_assert(!memory_read(&memory, far_addresses[_i], &(uint64_t){0}));
}

START_TEST(a_page_that_is_doubted_is_checked_again)
{
    struct memory memory = {.file = -1, .trusts_earlier_walks = true};
    void *page = mmap(NULL, arch_page_bytes(), PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);

    ck_assert(memory_read(&memory, (uintptr_t)page, &(uint64_t){0}));
    ck_assert_int_eq(mprotect(page, arch_page_bytes(), PROT_NONE), 0);
    if (_i == 0)
        memory_doubt((uintptr_t)page + WORD_BYTES);
    else
        ck_assert(memory_doubt_all() && !memory_doubt_all());
    ck_assert(!memory_read(&memory, (uintptr_t)page, &(uint64_t){0}));
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("checked reads");
    TCase *tests = add_case(suite, "reads");

    tcase_add_loop_test(tests, a_read_succeeds_just_where_its_pages_are_readable, 0, SEEDS);
    tcase_add_loop_test(tests, the_ends_of_the_address_space_are_refused, 0, COUNT(far_addresses));
    tcase_add_loop_test(tests, a_page_that_is_doubted_is_checked_again, 0, 2);
    return suite;
}
