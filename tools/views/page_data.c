#include "views/page_data.h"

#include <sys/param.h>

#include "model/summary.h"
#include "views/page_code.h"
#include "views/page_numbers.h"

enum { NS_PER_TICK = 1000 };

/* Samples have few distinct weights, so each names its own by an index. */
struct weight {
    double ns, count;
};

struct lane {
    page_numbers samples;
    uint64_t last_tick;
};

struct writer {
    struct json_writer json;
    struct page_code *code;
    TABLE(struct weight) weights;
};

static void put_summary(struct json_writer *json, const struct profile *profile)
{
    const struct process *process = summary_main_process(profile);

    json_open(json, NULL, '{');
    json_put_text(json, "title", summary_title(profile));
    json_put_text(json, "source", text_base_name(profile->source));
    json_put_text(json, "clock", summary_clock(profile));
    json_put_text(json, "ended", process->pid ? summary_ending(process).text : "");
    json_put_text(json, "elapsed", summary_elapsed(profile).text);
    json_put_number(json, "files", (double)profile->file_count);
    json_put_number(json, "cutSamples", profile->cut.samples);
    json_put_number(json, "keptPercent",
                    profile->is_filtered ? percent_of(profile->total.ns, profile->read_ns) : 100);
    json_put_bool(json, "hasBareCounts", profile->has_bare_counts);
    json_open(json, "warnings", '[');
    FOR_EACH (warning, &profile->warnings)
        json_put_text(json, NULL, warning->text);
    json_close(json, ']');
    json_open(json, "notes", '[');
    FOR_EACH (note, &profile->notes)
        json_put_text(json, NULL, note->text);
    json_close(json, ']');
    json_close(json, '}');
}

static void add_sample(struct writer *writer, struct lane *lane, const struct profile *profile,
                       const struct sample *sample)
{
    const struct weight weight = {sample->ns, sample->count};
    const uint64_t tick = (sample->time_ns - MIN(sample->time_ns, profile->start_ns)) / NS_PER_TICK;

    page_numbers_add(&lane->samples, page_code_stack(writer->code, profile, sample->stack));
    page_numbers_add(&lane->samples, tick - lane->last_tick);
    page_numbers_add(&lane->samples, table_intern(&writer->weights, &weight, count));
    lane->last_tick = tick;
}

static void put_lane(struct json_writer *json, const struct profile *profile, size_t thread_id,
                     struct lane *lane)
{
    const struct thread *thread = &profile->threads.items[thread_id];
    const struct process *process = &profile->processes.items[thread->process];

    json_open(json, NULL, '{');
    json_put_text(json, "name", *thread->name ? thread->name : process->program);
    json_put_number(json, "tid", thread->tid);
    json_put_number(json, "pid", process->pid);
    page_numbers_put(json, "samples", &lane->samples);
    json_close(json, '}');
}

static void put_threads(struct writer *writer, const struct profile *profile)
{
    struct lane *lanes = allocate(profile->threads.count, sizeof *lanes);

    FOR_EACH (sample, &profile->samples)
        add_sample(writer, &lanes[sample->thread], profile, sample);
    json_open(&writer->json, "lanes", '[');
    for (size_t id = 0; id < profile->threads.count; id++) {
        if (lanes[id].samples.count > 0)
            put_lane(&writer->json, profile, id, &lanes[id]);
    }
    json_close(&writer->json, ']');
    free(lanes);
}

static void put_extent(struct json_writer *json, const struct profile *profile)
{
    if (profile->has_untimed_samples || profile->samples.count == 0)
        return;
    const uint64_t last_ns = profile->samples.items[profile->samples.count - 1].time_ns;
    const uint64_t from_ns = MAX(profile->from_ns, profile->start_ns);
    const uint64_t to_ns =
        MAX(from_ns + NS_PER_TICK, MAX(last_ns, MIN(profile->to_ns, profile->end_ns)));

    json_open(json, "extent", '{');
    json_put_number(json, "from", (double)(from_ns - profile->start_ns) / NS_PER_TICK);
    json_put_number(json, "to", (double)(to_ns - profile->start_ns) / NS_PER_TICK);
    json_close(json, '}');
}

static void put_profile(struct writer *writer, const struct profile *profile)
{
    json_open(&writer->json, "summaries", '[');
    put_summary(&writer->json, profile);
    json_close(&writer->json, ']');
    put_extent(&writer->json, profile);
    put_threads(writer, profile);
}

/* A side of a diff is one lane, with no times. */
static void put_side(struct writer *writer, const struct profile *profile)
{
    struct lane lane = {0};

    FOR_EACH (tally, &profile->tallies)
        add_sample(writer, &lane, profile,
                   &(struct sample){.ns = tally->amount.ns,
                                    .count = tally->amount.samples,
                                    .stack = tally->stack});
    put_lane(&writer->json, profile, 0, &lane);
}

static void put_diff(struct writer *writer, const struct diff *diff)
{
    struct json_writer *json = &writer->json;

    json_open(json, "summaries", '[');
    put_summary(json, diff->before);
    put_summary(json, diff->after);
    json_close(json, ']');

    json_open(json, "lanes", '[');
    put_side(writer, diff->before);
    put_side(writer, diff->after);
    json_close(json, ']');

    json_open(json, "noise", '{');
    id_array rows = diff_ranking(diff, BY_SHARE, MEASURE_TOTAL);
    FOR_EACH (row, &rows) {
        const struct change *change = &diff->pairing.rows.items[*row];
        const uint32_t function = page_code_function(writer->code, change->function);
        json_open(json, phrase_of("%u", function).text, '{');
        json_put_number(json, "total", change->shares[MEASURE_TOTAL].noise);
        json_put_number(json, "self", change->shares[MEASURE_SELF].noise);
        json_close(json, '}');
    }
    array_free(&rows);
    json_close(json, '}');
}

void write_page_data(FILE *out, const struct page *page)
{
    struct writer writer = {.json = {.out = out}, .code = page_code_new(page->diff != NULL)};

    json_open(&writer.json, NULL, '{');
    if (page->diff)
        put_diff(&writer, page->diff);
    else
        put_profile(&writer, page->profile);

    json_open(&writer.json, "weights", '[');
    FOR_EACH (weight, &writer.weights) {
        json_put_number(&writer.json, NULL, weight->ns);
        json_put_number(&writer.json, NULL, weight->count);
    }
    json_close(&writer.json, ']');
    page_code_put(writer.code, &writer.json);
    page_code_put_files(writer.code, &writer.json, page->folders,
                        page->diff ? 0 : page->profile->end_ns);
    json_close(&writer.json, '}');

    table_free(&writer.weights);
    page_code_free(writer.code);
}
