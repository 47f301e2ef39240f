/* Also run under ThreadSanitizer. */
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "signal/record/ring.h"
#include "support/suite.h"

enum { PRODUCERS = 16, MESSAGES = 5000, MAX_WORDS = 24 };

struct message {
    uint32_t producer;
    uint32_t number;
    uint64_t words[MAX_WORDS]; /* number % MAX_WORDS of them */
};

static uint64_t memory[1024];
static struct ring ring = {.memory = memory, .capacity = sizeof memory};

static bool push(uint32_t producer, uint32_t number)
{
    struct message message = {producer, number, {0}};

    for (uint32_t i = 0; i < number % MAX_WORDS; i++)
        message.words[i] = (uint64_t)producer << 32 | (number + i);
    return ring_push(&ring, (struct bytes){&message, 8 + 8 * (number % MAX_WORDS)});
}

static void *produce(void *producer)
{
    for (uint32_t number = 0; number < MESSAGES; number++) {
        while (!push((uint32_t)(uintptr_t)producer, number))
            sched_yield();
    }
    return NULL;
}

static bool is_intact(const void *bytes, uint32_t *expected)
{
    const uint32_t *head = bytes;
    const uint64_t *words = (const uint64_t *)bytes + 1;
    bool intact = head[0] < PRODUCERS && head[1] == expected[head[0]]++;

    for (uint32_t i = 0; intact && i < head[1] % MAX_WORDS; i++)
        intact = words[i] == ((uint64_t)head[0] << 32 | (head[1] + i));
    return intact;
}

START_TEST(every_message_of_many_producers_arrives_once_whole_and_in_order)
{
    pthread_t threads[PRODUCERS];
    uint32_t expected[PRODUCERS] = {0};
    int broken = 0;

    for (uintptr_t i = 0; i < PRODUCERS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, produce, (void *)i), 0);
    for (int received = 0; received < PRODUCERS * MESSAGES;) {
        const void *message = ring_peek(&ring);
        if (message) {
            broken += !is_intact(message, expected);
            ring_pop(&ring);
            received++;
        } else {
            ring_rewind(&ring);
            sched_yield();
        }
    }
    for (int i = 0; i < PRODUCERS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(broken, 0);
    ck_assert_ptr_null(ring_peek(&ring));
}

START_TEST(a_full_ring_refuses_and_recovers)
{
    int accepted = 0;

    while (push(0, 1))
        accepted++;
    ck_assert_int_eq(accepted, sizeof memory / 24);
    ring_pop(&ring);
    ck_assert(push(0, 1));
}

START_TEST(an_emptied_ring_starts_over)
{
    for (int i = 0; i < 50; i++) {
        ck_assert(push(0, 1) && ring_peek(&ring));
        ring_pop(&ring);
    }
    ring_rewind(&ring);
    ck_assert(push(0, 1));
    ck_assert_ptr_eq(ring_peek(&ring), &memory[1]);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("ring");
    TCase *tests = add_case(suite, "ring");

    tcase_add_test(tests, every_message_of_many_producers_arrives_once_whole_and_in_order);
    tcase_add_test(tests, a_full_ring_refuses_and_recovers);
    tcase_add_test(tests, an_emptied_ring_starts_over);
    return suite;
}
