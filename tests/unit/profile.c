/* The model's size follows the distinct stacks, however many samples and processes there are. */
#include "base/text.h"
#include "model/filter.h"
#include "support/suite.h"

enum { PROCESSES = 200, HOSTS = 4, STACKS = 10, SAMPLES_EACH = 50 };
enum { ALL_SAMPLES = PROCESSES * SAMPLES_EACH };

static void fill(struct profile *profile)
{
    for (uint32_t pid = 1; pid <= PROCESSES; pid++) {
        const uint32_t process = profile_process(profile, 1, pid);
        profile->processes.items[process].pid = pid;
        profile->processes.items[process].host = profile_text(profile, in_digits(pid % HOSTS).text);
        for (int i = 0; i < SAMPLES_EACH; i++) {
            const uint32_t leaf = profile_named_location(profile, in_digits(i % STACKS).text);
            profile_add(profile, (struct sample){.time_ns = 1,
                                                 .value = 1e6,
                                                 .count = 1,
                                                 .stack = profile_stack(profile, 0, leaf),
                                                 .thread = profile_thread(profile, process, pid)});
        }
    }
}

static const struct {
    unsigned keep;
    const char *thread, *process;
    size_t most_tallies; /* for each stack */
    double samples;
} cases[] = {
    {0, NULL, NULL, 1, ALL_SAMPLES},
    {KEEP_HOSTS, NULL, NULL, HOSTS, ALL_SAMPLES},
    {KEEP_SLICES, NULL, NULL, MAX_SLICES, ALL_SAMPLES},
    {KEEP_THREADS, "7", NULL, 1, SAMPLES_EACH},
    /* A process may be chosen by its title, which is not known until all is read. */
    {0, NULL, "7", PROCESSES, SAMPLES_EACH},
};

START_TEST(only_what_is_asked_for_takes_room)
{
    const char *thread = cases[_i].thread, *process = cases[_i].process;
    const struct filter filter = {.threads = {.items = &thread, .count = thread != NULL},
                                  .processes = {.items = &process, .count = process != NULL}};
    struct profile profile;

    profile_init(&profile);
    profile.query.keep = cases[_i].keep;
    filter_attach(&profile, &filter);
    fill(&profile);
    ck_assert_uint_le(profile.tallies.count, STACKS * cases[_i].most_tallies);
    ck_assert_uint_eq(profile.samples.count, 0);
    ck_assert(profile_finish(&profile));
    ck_assert_double_eq(profile.totals.all.samples, cases[_i].samples);
    profile_free(&profile);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("profile");

    tcase_add_loop_test(add_case(suite, "size"), only_what_is_asked_for_takes_room, 0,
                        COUNT(cases));
    return suite;
}
