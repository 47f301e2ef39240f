/* The walker on made-up stacks. tests/end_to_end/stacks.c has the real ones. */
#include <stdio.h>
#include <sys/mman.h>

#include "lifecycle/linking/libunwind_loader.h"
#include "signal/unwind/own_target.h"
#include "signal/unwind/walker.h"
#include "support/suite.h"

enum { WORDS = 8192 };

static struct trace trace;
static uint64_t *words;

/* Between two pages that cannot be read. */
static void map_stack(void)
{
    char *pages =
        mmap(NULL, WORDS * 8 + 2 * arch_page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);

    words = (uint64_t *)(pages + arch_page_bytes());
    ck_assert_int_eq(mprotect(words, WORDS * 8, PROT_READ | PROT_WRITE), 0);
    libunwind_load("", "");
}

static uint64_t plausible_word(uint64_t *seed)
{
    switch (random_below(seed, 8)) {
    case 0:
        return random_below(seed, UINT64_MAX);
    case 1:
    case 2:
        return (uintptr_t)words - arch_page_bytes() +
               random_below(seed, WORDS + arch_page_bytes() / 4) * 8;
    default:
        return (uintptr_t)fgetpos + random_below(seed, 400000); /* somewhere in libc's code */
    }
}

START_TEST(no_stack_makes_the_walk_fault_or_run_away)
{
    const struct address_range known = {(uintptr_t)words, (uintptr_t)(words + WORDS)};
    uint64_t seed = 1, frames = 0;

    for (int i = 0; i < WORDS; i++)
        words[i] = plausible_word(&seed);
    for (int trial = 0; trial < 20000; trial++) {
        struct own_target target;
        struct registers registers = {.known = UINT64_MAX};
        for (int i = 0; i < REGISTER_COUNT; i++)
            registers.value[i] = plausible_word(&seed);
        if (trial % 4)
            registers.value[REGISTER_SP] = (uintptr_t)&words[random_below(&seed, WORDS)];
        else
            registers.value[REGISTER_SP] = known.high + random_below(&seed, 64) - 32;
        unwind(own_target(&target, trial % 2 ? known : (struct address_range){0}), &registers,
               &trace, NULL);
        frames += trace.depth;
    }
    ck_assert_uint_gt(frames, 30000); /* the walks did get somewhere */
}

START_TEST(a_chain_of_frame_pointers_keeps_both_ends)
{
    static const uint32_t depths[] = {3, 1024, 1025, 1281, 1282, 4000};
    const uint32_t depth = depths[_i];
    const uint64_t code = 0x10000; /* in no module */
    struct own_target target;
    struct registers registers = {.known = UINT64_MAX};

    for (size_t i = 0; i + 1 < depth; i++) {
        words[2 * i] = i + 2 < depth ? (uintptr_t)&words[2 * i + 2] : 0;
        words[2 * i + 1] = code + i + 2;
    }
    registers.value[REGISTER_SP] = registers.value[REGISTER_FP] = (uintptr_t)words;
    registers.value[REGISTER_PC] = code;

    ck_assert(!unwind(own_target(&target, (struct address_range){0}), &registers, &trace, NULL));
    ck_assert_uint_eq(trace.depth, depth > 1024 ? STACK_MAX_FRAMES : depth);
    const uint32_t gap = depth > 1024 ? 1024 - TRACE_OUTER_FRAMES : UINT32_MAX;
    for (uint32_t i = 0; i < trace.depth; i++)
        ck_assert_uint_eq(trace.frames[i], i == gap  ? frame_at(MODULE_GAP, 0)
                                           : i < gap ? code + i
                                                     : code + depth - (trace.depth - i));
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("unwind");
    TCase *tests = add_case(suite, "unwind");

    tcase_add_checked_fixture(tests, map_stack, NULL);
    tcase_add_test(tests, no_stack_makes_the_walk_fault_or_run_away);
    tcase_add_loop_test(tests, a_chain_of_frame_pointers_keeps_both_ends, 0, 6);
    return suite;
}
