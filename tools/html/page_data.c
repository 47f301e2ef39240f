#include "html/page_data.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/summary.h"
#include "html/page_diff.h"

enum { HEAP_STEPS = 1000 };

static void put_pid_and_ending(struct json_writer *json, const struct process *process)
{
    const bool died_badly = process_is_dead(process) &&
                            (process->ending.how == ENDED_BY_SIGNAL || process->ending.code != 0);

    json_put_number(json, "pid", process->pid);
    json_put_text(json, "ended", process->pid ? summary_ending(process).text : "");
    json_put_bool(json, "hasFailed", died_badly || process->state == PROCESS_VANISHED);
}

static void put_metric(struct json_writer *json, const struct profile *profile)
{
    const struct metric *metric = &profile->metric;
    static const char *const units[] = {"nanoseconds", "bytes", "count"};

    json_open(json, "metric", '{');
    json_put_text(json, "unit", units[metric->unit]);
    json_put_text(json, "heading", metric_heading(metric));
    json_put_bool(json, "isClock", metric_is_clock(metric));
    json_put_bool(json, "isTime", metric_is_time(metric));
    json_put_bool(json, "isSamples", metric->kind == METRIC_SAMPLES);
    json_put_bool(json, "isHeld",
                  profile_is_of_events(profile) && VALUE_BIT(profile->query.value) & HELD_VALUES);
    json_put_number(json, "grain", profile->totals.all.grain);
    json_close(json, '}');
}

static void put_summary(struct json_writer *json, const struct profile *profile)
{
    json_open(json, NULL, '{');
    json_put_text(json, "title", summary_title(profile));
    json_put_text(json, "clock", summary_clock(profile) ? clock_name(summary_clock(profile)) : "");
    json_put_text(json, "total", summary_total(profile).text);
    json_open(json, "others", '[');
    for (enum value value = VALUE_NONE + 1; value < VALUE_COUNT; value++) {
        if (profile_has_side(profile, value))
            json_put_text(json, NULL,
                          phrase_of("%s (--value %s)",
                                    value_in_words(value, profile->sides[value].all).text,
                                    value_facts[value].name)
                              .text);
    }
    json_close(json, ']');
    put_metric(json, profile);
    put_pid_and_ending(json, summary_main_process(profile));
    json_put_text(json, "elapsed", summary_elapsed(profile).text);
    json_put_number(json, "files", (double)profile->recording.file_count);
    json_put_number(json, "truncatedSamples", profile->totals.truncated.samples);
    json_put_number(json, "keptPercent",
                    profile->totals.is_filtered
                        ? percent_of(profile->totals.all.value, profile->totals.unfiltered)
                        : 100);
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

static double in_ticks(const struct profile *profile, uint64_t time_ns)
{
    return (double)(time_ns - MIN(time_ns, profile->recording.start_ns)) / NS_PER_TICK;
}

static void put_process(struct json_writer *json, const struct profile *profile,
                        const struct process *process)
{
    json_open(json, NULL, '{');
    json_put_text(json, "program", process->program);
    json_put_text(json, "name", process_name(process));
    json_put_text(json, "command", process->command);
    put_pid_and_ending(json, process);
    json_put_bool(json, "isLast", summary_lists_process(profile, process));
    if (process->start_ns) {
        json_open(json, "life", '{');
        json_put_number(json, "from", in_ticks(profile, process->start_ns));
        json_put_number(json, "to", in_ticks(profile, process->end_ns));
        json_close(json, '}');
    }
    json_close(json, '}');
}

/* One with no samples still has an ending to show. Gives each one's place; the caller frees that.
 */
static uint32_t *put_processes(struct json_writer *json, const struct profile *profile)
{
    uint32_t *places = allocate(profile->processes.count, sizeof *places), count = 0;

    json_open(json, "processes", '[');
    FOR_EACH (process, &profile->processes) {
        if (process->amount.samples == 0 && !summary_lists_process(profile, process))
            continue;
        places[process - profile->processes.items] = count++;
        put_process(json, profile, process);
    }
    json_close(json, ']');
    return places;
}

static void put_threads(struct json_writer *json, struct lane_tables *tables,
                        const struct profile *profile)
{
    uint32_t *places = put_processes(json, profile);
    struct lane *lanes = allocate(profile->threads.count, sizeof *lanes);

    FOR_EACH (sample, &profile->samples)
        lane_add(&lanes[sample->thread], tables, profile, sample);
    json_open(json, "lanes", '[');
    FOR_EACH (thread, &profile->threads) {
        struct lane *lane = &lanes[thread - profile->threads.items];
        if (lane->samples.count == 0)
            continue;
        json_open(json, NULL, '{');
        json_put_text(json, "name",
                      *thread->name ? thread->name
                                    : profile->processes.items[thread->process].program);
        json_put_number(json, "tid", thread->tid);
        json_put_number(json, "process", places[thread->process]);
        lane_put(lane, json);
        json_close(json, '}');
    }
    json_close(json, ']');
    free(lanes);
    free(places);
}

/* Each step has its highest level, so that no spike goes unseen. */
static void put_heap(struct json_writer *json, const struct profile *profile, uint64_t from_ns,
                     uint64_t to_ns)
{
    const struct heap_level *levels = profile->heap.levels.items;
    size_t next = 0;

    json_open(json, "heap", '[');
    for (int step = 1; step <= HEAP_STEPS; step++) {
        const uint64_t end_ns = from_ns + (uint64_t)((double)(to_ns - from_ns) * step / HEAP_STEPS);
        double most = next > 0 ? levels[next - 1].bytes : 0;
        for (; next < profile->heap.levels.count &&
               (levels[next].time_ns <= end_ns || step == HEAP_STEPS);
             next++)
            most = fmax(most, levels[next].bytes);
        json_put_number(json, NULL, round(most));
    }
    json_close(json, ']');
}

static void put_extent(struct json_writer *json, const struct profile *profile)
{
    if (profile->recording.has_untimed_samples ||
        profile->samples.count + profile->heap.levels.count == 0)
        return;
    const uint64_t last_ns =
        profile->samples.count ? profile->samples.items[profile->samples.count - 1].time_ns : 0;
    const uint64_t from_ns = MAX(profile->query.from_ns, profile->recording.start_ns);
    const uint64_t to_ns = MAX(from_ns + NS_PER_TICK,
                               MAX(last_ns, MIN(profile->query.to_ns, profile->recording.end_ns)));

    json_open(json, "extent", '{');
    json_put_number(json, "from", in_ticks(profile, from_ns));
    json_put_number(json, "to", in_ticks(profile, to_ns));
    json_put_number(json, "end", in_ticks(profile, profile->recording.end_ns));
    json_close(json, '}');
    if (profile->heap.levels.count > 0)
        put_heap(json, profile, from_ns, to_ns);
}

static void put_profile(struct json_writer *json, struct lane_tables *tables,
                        const struct profile *profile)
{
    json_open(json, "summaries", '[');
    put_summary(json, profile);
    json_close(json, ']');
    put_extent(json, profile);
    put_threads(json, tables, profile);
}

static void put_diff(struct json_writer *json, struct lane_tables *tables, const struct page *page)
{
    json_open(json, "summaries", '[');
    put_summary(json, page->diff->before);
    put_summary(json, page->diff->after);
    json_close(json, ']');
    json_open(json, "processes", '[');
    json_close(json, ']');
    page_diff_put(json, tables, page->diff, page->quantity);
}

void write_page_data(FILE *out, const struct page *page)
{
    struct json_writer json = {.out = out};
    struct lane_tables tables = {.code = page_code_new(page->diff != NULL)};

    json_open(&json, NULL, '{');
    if (page->diff)
        put_diff(&json, &tables, page);
    else
        put_profile(&json, &tables, page->profile);
    lane_tables_put(&tables, &json, page->profile);
    page_code_put(tables.code, &json);
    page_code_put_files(tables.code, &json, page->folders);
    json_close(&json, '}');
    page_code_free(tables.code);
}
