#include "html/page_lanes.h"

#include <sys/param.h>

static uint32_t label_set_of(struct lane_tables *tables, uint32_t head)
{
    const struct lane_label_set set = {head};

    if (tables->label_sets.count == 0)
        array_push(&tables->label_sets, (struct lane_label_set){0});
    return head ? table_intern(&tables->label_sets, &set, head) : 0;
}

void lane_add(struct lane *lane, struct lane_tables *tables, const struct profile *profile,
              const struct sample *sample)
{
    const struct lane_weight weight = {sample->value, sample->count,
                                       sample->of ? sample->variance : 1, sample->is_in_step};
    const uint64_t tick =
        (sample->time_ns - MIN(sample->time_ns, profile->recording.start_ns)) / NS_PER_TICK;

    page_numbers_add(&lane->samples, page_code_stack(tables->code, profile, sample->stack));
    page_numbers_add(&lane->samples, tick - lane->last_tick);
    page_numbers_add(&lane->samples, table_intern(&tables->weights, &weight, is_in_step));
    page_numbers_add(&lane->labels, label_set_of(tables, sample->labels));
    lane->has_labels |= sample->labels != 0;
    lane->last_tick = tick;
}

void lane_put(struct lane *lane, struct json_writer *json)
{
    page_numbers_put(json, "samples", &lane->samples);
    if (lane->has_labels)
        page_numbers_put(json, "labels", &lane->labels);
    array_free(&lane->labels);
}

static void put_labels(struct lane_tables *tables, struct json_writer *json,
                       const struct profile *profile)
{
    TABLE(struct label) labels = {0};

    label_set_of(tables, 0);
    json_open(json, "labelSets", '[');
    FOR_EACH (set, &tables->label_sets) {
        json_open(json, NULL, '[');
        for (uint32_t id = set->head; id; id = profile->labels.items[id].next)
            json_put_number(json, NULL, table_intern(&labels, &profile->labels.items[id], value));
        json_close(json, ']');
    }
    json_close(json, ']');

    json_open(json, "labels", '[');
    FOR_EACH (label, &labels) {
        json_open(json, NULL, '[');
        json_put_text(json, NULL, label->key);
        json_put_text(json, NULL, label->value);
        json_close(json, ']');
    }
    json_close(json, ']');
    table_free(&labels);
}

void lane_tables_put(struct lane_tables *tables, struct json_writer *json,
                     const struct profile *profile)
{
    json_open(json, "weights", '[');
    FOR_EACH (weight, &tables->weights) {
        json_put_number(json, NULL, weight->value);
        json_put_number(json, NULL, weight->count);
        json_put_number(json, NULL, weight->is_in_step);
        json_put_number(json, NULL, weight->variance);
    }
    json_close(json, ']');
    put_labels(tables, json, profile);
    table_free(&tables->weights);
    table_free(&tables->label_sets);
}
