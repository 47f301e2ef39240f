#include <stdlib.h>

#include "format/chunk.h"
#include "format/decoder.h"
#include "format/encoder.h"
#include "format/sink.h"
#include "support/suite.h"

enum { SAMPLES = 300, SEEDS = 40 };

struct written {
    struct sample_record record;
    size_t depth;
    uint64_t frames[STACK_MAX_FRAMES];
};

static struct encoder encoder;
static struct chunk_packer packer;
static uint8_t packed[CHUNK_BOUND(ENCODER_MAX_OUTPUT)], unpacked[ENCODER_MAX_OUTPUT];
static struct written written[SAMPLES];

/* Often one of a few values, so that stacks share callers and fields repeat; else anything. */
static uint64_t clustered(uint64_t *seed, uint64_t bound)
{
    return random_below(seed, random_below(seed, 8) ? 2 : bound);
}

static void invent(uint64_t *seed, struct written *sample)
{
    sample->record = (struct sample_record){
        .time_ns = random_below(seed, UINT64_MAX / 1000) * 1000,
        .weight_ns = clustered(seed, UINT64_MAX / 1000) * 1000,
        .tid = (uint32_t)clustered(seed, UINT32_MAX),
        .labels = (uint32_t)clustered(seed, UINT32_MAX),
        .flags = (uint8_t)clustered(seed, 256),
        .clock = (uint8_t)clustered(seed, 4),
    };
    sample->depth = random_below(seed, 100) ? random_below(seed, 12) : STACK_MAX_FRAMES;
    for (size_t i = 0; i < sample->depth; i++)
        sample->frames[i] = clustered(seed, UINT64_MAX);
}

static int encode_invented(uint64_t seed)
{
    int count = 0;

    for (; count < SAMPLES && encoder_has_room(&encoder); count++) {
        invent(&seed, &written[count]);
        encoder_add_sample(&encoder, &written[count].record, written[count].frames,
                           written[count].depth);
    }
    return count;
}

static struct bytes pack(void)
{
    return chunk_pack(&packer, (struct chunk_header){.run = 1, .image = 2, .sequence = 3},
                      encoder_finish(&encoder), packed);
}

static enum chunk_status unpack(struct bytes chunk, struct bytes *contents)
{
    struct chunk_header header;
    enum chunk_status status = chunk_read_header(chunk, &header);

    if (status == CHUNK_COMPLETE)
        status = header.contents_size > sizeof unpacked ? CHUNK_DAMAGED
                                                        : chunk_unpack(chunk, &header, unpacked);
    *contents = (struct bytes){unpacked, status == CHUNK_COMPLETE ? header.contents_size : 0};
    return status;
}

static bool matches(const struct sample_record *read, const struct node_record *nodes,
                    const struct written *sample)
{
    const struct sample_record *wanted = &sample->record;
    uint32_t node = read->node;

    for (size_t i = 0; i < sample->depth; i++, node = nodes[node].parent) {
        if (node == 0 || nodes[node].frame != sample->frames[i])
            return false;
    }
    return node == 0 && read->time_ns == wanted->time_ns && read->weight_ns == wanted->weight_ns &&
           read->tid == wanted->tid && read->labels == wanted->labels &&
           read->flags == wanted->flags && read->clock == wanted->clock;
}

START_TEST(samples_come_back_as_they_went_in)
{
    static struct node_record nodes[ENCODER_MAX_NODES];

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const int count = encode_invented(seed);
        struct bytes contents;
        struct record record;
        int read = 0;

        ck_assert_int_eq(unpack(pack(), &contents), CHUNK_COMPLETE);
        struct decoder decoder = decoder_over(contents);
        while (decoder_next(&decoder, &record)) {
            if (record.type == RECORD_NODE)
                nodes[record.node.id] = record.node;
            else
                ck_assert(matches(&record.sample, nodes, &written[read++]));
        }
        ck_assert(!decoder_failed(&decoder));
        ck_assert_int_eq(read, count);
    }
}

/* Every other one is written as an event, whose block says which it was. */
static struct bytes encode_with_events(uint64_t seed, int *count)
{
    for (*count = 0; *count < SAMPLES && encoder_has_room(&encoder); ++*count) {
        struct written *const next = &written[*count];
        invent(&seed, next);
        if (*count % 2 == 0)
            encoder_add_sample(&encoder, &next->record, next->frames, next->depth);
        else
            encoder_add_event(&encoder, &(struct event_record){.block = (uint64_t)*count},
                              next->frames, next->depth);
    }
    return encoder_finish(&encoder);
}

/* Returns how many samples and events there were. */
static int check_samples_and_events(struct bytes contents)
{
    static struct node_record nodes[ENCODER_MAX_NODES];
    struct decoder decoder = decoder_over(contents);
    size_t samples = 0, events = 0;

    for (struct record record; decoder_next(&decoder, &record);) {
        if (record.type == RECORD_NODE) {
            nodes[record.node.id] = record.node;
        } else if (record.type == RECORD_SAMPLE) {
            ck_assert(matches(&record.sample, nodes, &written[2 * samples++]));
        } else {
            ck_assert_uint_eq(record.event.block, 2 * events++ + 1);
            struct sample_record as_sample = written[record.event.block].record;
            as_sample.node = (uint32_t)record.event.node;
            ck_assert(matches(&as_sample, nodes, &written[record.event.block]));
        }
    }
    ck_assert(!decoder_failed(&decoder));
    return (int)(samples + events);
}

START_TEST(events_come_back_and_can_be_skipped)
{
    enum { UNKNOWN_TYPE = 99 };

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        int count;
        const struct bytes contents = encode_with_events(seed, &count);
        ck_assert_int_eq(check_samples_and_events(contents), count);

        for (struct cursor cursor = cursor_over(contents); cursor.left > 0; cursor_sized(&cursor)) {
            uint8_t *const type = (uint8_t *)cursor.at;
            if (cursor_varint(&cursor) == RECORD_EVENT)
                *type = UNKNOWN_TYPE;
        }
        ck_assert_int_eq(check_samples_and_events(contents), (count + 1) / 2);
    }
}

START_TEST(any_changed_or_missing_byte_is_noticed)
{
    uint64_t seed = 1;
    struct bytes contents;

    encode_invented(seed);
    const struct bytes chunk = pack();
    for (size_t trial = 0; trial < 300; trial++) {
        const size_t at = trial < CHUNK_HEADER_BYTES ? trial : random_below(&seed, chunk.size);
        const uint8_t flip = (uint8_t)(1 + random_below(&seed, 255));
        packed[at] ^= flip;
        ck_assert_int_ne(unpack(chunk, &contents), CHUNK_COMPLETE);
        packed[at] ^= flip;
        ck_assert_int_eq(unpack((struct bytes){packed, at}, &contents), CHUNK_TRUNCATED);
    }
}

START_TEST(a_small_chunk_is_a_zlib_stream_too)
{
    const struct module_record module = {.id = 7, .path = bytes_of_text("/a"), .modified_s = 9};
    struct bytes contents;
    struct record record;

    ck_assert(encoder_add(&encoder, &(struct record){RECORD_MODULE, .module = module}));
    ck_assert_int_eq(unpack(pack(), &contents), CHUNK_COMPLETE);
    struct decoder decoder = decoder_over(contents);
    ck_assert(decoder_next(&decoder, &record) && record.type == RECORD_MODULE);
    ck_assert(record.module.id == 7 && record.module.modified_s == 9);
    ck_assert_mem_eq(record.module.path.data, "/a", 2);
}

START_TEST(unknown_records_and_fields_are_skipped)
{
    const uint8_t contents[] = {99, 2, 0xff, 0xff, RECORD_END, 4, ENDED_BY_SIGNAL, 2, 0, 77};
    struct decoder decoder = decoder_over((struct bytes){contents, sizeof contents});
    struct record record;

    ck_assert(decoder_next(&decoder, &record));
    ck_assert(record.type == RECORD_END && record.end.code == 2);
    ck_assert(!decoder_next(&decoder, &record) && !decoder_failed(&decoder));
}

START_TEST(a_record_that_does_not_fit_is_refused_whole)
{
    const struct note_record note = {.text = {unpacked, ENCODER_RECORD_BYTES}};

    ck_assert(!encoder_add(&encoder, &(struct record){RECORD_NOTE, .note = note}));
    ck_assert_uint_eq(encoder_finish(&encoder).size, 0);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("format");
    TCase *tests = add_case(suite, "format");

    tcase_add_test(tests, samples_come_back_as_they_went_in);
    tcase_add_test(tests, events_come_back_and_can_be_skipped);
    tcase_add_test(tests, any_changed_or_missing_byte_is_noticed);
    tcase_add_test(tests, a_small_chunk_is_a_zlib_stream_too);
    tcase_add_test(tests, unknown_records_and_fields_are_skipped);
    tcase_add_test(tests, a_record_that_does_not_fit_is_refused_whole);
    return suite;
}
