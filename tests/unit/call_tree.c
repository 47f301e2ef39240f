/* Leaving small calls out of a tree changes none of those that are kept. */
#include "analysis/call_tree.h"

#include "support/suite.h"

enum { FUNCTIONS = 200, STACKS = 300, DEPTH = 8 };

/* Some functions are far commoner than others, and some are inlined. */
static uint32_t random_location(struct profile *profile, uint64_t *seed)
{
    uint32_t frame = 0;

    do {
        const uint32_t line = (uint32_t)random_below(seed, 2);
        const uint64_t number = random_below(seed, random_below(seed, 4) ? 3 : FUNCTIONS);
        const char name[] = {(char)('a' + number / 26), (char)('a' + number % 26), '\0'};
        const uint32_t function = profile_function(profile, (struct function){.name = name});
        frame = profile_frame(
            profile, (struct frame){.function = function, .line = line, .inlined_into = frame});
    } while (random_below(seed, 5) == 0);
    return profile_location(profile, (struct location){.frame = frame});
}

static void assert_same_calls(const call_tree *whole, uint32_t id, const call_tree *pruned,
                              uint32_t pruned_id, double least)
{
    const struct call *call = &whole->items[id], *other = &pruned->items[pruned_id];

    ck_assert_uint_eq(other->function, call->function);
    ck_assert_double_eq(other->total.value, call->total.value);
    ck_assert_double_eq(other->self.value, call->self.value);
    pruned_id = other->first_child;
    for (id = call->first_child; id && whole->items[id].total.value >= least;
         id = whole->items[id].next_sibling) {
        assert_same_calls(whole, id, pruned, pruned_id, least);
        pruned_id = pruned->items[pruned_id].next_sibling;
    }
}

enum { SEEDS = 12 };

START_TEST(large_calls_are_the_same_without_the_small)
{
    struct tree_shape shape = {.is_inverted = _i & 1, .joins_recursion = _i & 2};
    uint64_t seed = (uint64_t)_i;
    struct profile profile;

    profile_init(&profile);
    for (int i = 0; i < STACKS; i++) {
        struct sample sample = {.value = (double)(1 + random_below(&seed, 10)), .count = 1};
        for (uint64_t depth = 1 + random_below(&seed, DEPTH); depth > 0; depth--)
            sample.stack = profile_stack(&profile, sample.stack, random_location(&profile, &seed));
        profile_add(&profile, sample);
    }
    call_tree whole = call_tree_of(&profile, all_tallies(&profile), shape);
    shape.least = 15;
    call_tree pruned = call_tree_of(&profile, all_tallies(&profile), shape);

    ck_assert_uint_lt(pruned.count, whole.count);
    assert_same_calls(&whole, 0, &pruned, 0, shape.least);
    table_free(&whole);
    table_free(&pruned);
    profile_free(&profile);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("call tree");

    tcase_add_loop_test(add_case(suite, "pruning"), large_calls_are_the_same_without_the_small, 0,
                        SEEDS);
    return suite;
}
