/* docs/reading.md describes each field. */
#include <math.h>

#include "analysis/summary.h"
#include "analysis/unsampled.h"
#include "base/json.h"
#include "views/groups.h"
#include "views/report.h"

enum { ONE_ROW_A_LINE = 2 };

static void put_amount(struct json_writer *json, const struct profile *profile,
                       struct amount amount)
{
    json_put_number(json, "samples", amount.samples);
    json_put_number(json, "total", amount.value);
    if (profile_is_of_events(profile))
        json_put_number(json, "margin", amount_value_margin(amount, profile->totals.all));
    json_put_number(json, "seconds", metric_seconds(&profile->metric, amount.value));
    json_put_number(json, "waiting_seconds", metric_seconds(&profile->metric, amount.waiting));
}

static void put_values(struct json_writer *json, const struct profile *profile)
{
    json_open(json, "values", '[');
    for (enum value value = VALUE_NONE + 1; value < VALUE_COUNT; value++) {
        const struct amount all = profile_total_of(profile, value);
        if (!(profile->recording.values & profile_wanted_values(profile) & VALUE_BIT(value)))
            continue;
        json_open(json, NULL, '{');
        json_put_text(json, "value", value_facts[value].name);
        json_put_text(json, "unit", value_metric(value, 0).unit_name);
        json_put_number(json, "samples", all.samples);
        json_put_number(json, "total", all.value);
        json_put_number(json, "margin", amount_value_margin(all, all));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_summary(struct json_writer *json, const struct profile *profile)
{
    const struct metric *metric = &profile->metric;

    put_amount(json, profile, profile->totals.all);
    json_put_text(json, "value", metric->kind == METRIC_OTHER ? metric->name : "");
    json_put_text(json, "unit", metric->unit_name);
    json_put_number(json, "unsampled_seconds", unsampled_of(profile).ns / 1e9);
    json_put_number(json, "lost_samples", profile->totals.lost_samples);
    json_put_number(json, "complete_stacks",
                    profile->totals.all.samples - profile->totals.truncated.samples);
    json_put_number(json, "unwalked_samples", profile->totals.unwalked.samples);
    json_put_text(json, "clock", clock_name(summary_clock(profile)));
    json_put_number(json, "interval_ns", metric->unit == UNIT_NANOSECONDS ? metric->period : 0);
    json_put_number(json, "achieved_interval_ns", round(summary_achieved_interval_ns(profile)));
    json_put_number(json, "start_time", (double)profile->recording.start_ns / 1e9);
    json_put_number(json, "duration_seconds",
                    (double)(profile->recording.end_ns - profile->recording.start_ns) / 1e9);
    json_put_number(json, "elapsed_seconds", summary_elapsed_ns(profile) / 1e9);

    json_open(json, "notes", '[');
    FOR_EACH (note, &profile->notes)
        json_put_text(json, NULL, note->text);
    json_close(json, ']');
    json_open(json, "warnings", '[');
    FOR_EACH (warning, &profile->warnings)
        json_put_text(json, NULL, warning->text);
    json_close(json, ']');
}

static const char *command_of(const struct process *process)
{
    return *process->command ? process->command : process->program;
}

static void put_process(struct json_writer *json, const struct profile *profile,
                        const struct process *last)
{
    const struct process *all = profile->processes.items, *first = last;
    struct amount amount = last->amount;

    while (first->before_exec && !all[first->before_exec].is_filtered_out) {
        first = &all[first->before_exec];
        amount_add(&amount, first->amount);
    }
    json_open(json, NULL, '{');
    json_put_number(json, "pid", last->pid);
    json_put_number(json, "parent_pid", first->parent_pid);
    json_put_text(json, "host", last->host);
    json_put_text(json, "command", command_of(last));
    json_put_text(json, "title", last->title);
    json_put_text(json, "ended", summary_ending(last).text);
    put_amount(json, profile, amount);
    json_open(json, "earlier_commands", '[');
    for (; first != last; first = &all[first->after_exec])
        json_put_text(json, NULL, command_of(first));
    json_close(json, ']');
    json_close(json, '}');
}

static void put_processes_and_threads(struct json_writer *json, const struct profile *profile)
{
    json_open(json, "processes", '[');
    FOR_EACH (process, &profile->processes) {
        if (summary_lists_process(profile, process))
            put_process(json, profile, process);
    }
    json_close(json, ']');

    json_open(json, "threads", '[');
    FOR_EACH (thread, &profile->threads) {
        if (thread->amount.samples == 0 || thread == profile->threads.items)
            continue;
        json_open(json, NULL, '{');
        json_put_number(json, "tid", thread->tid);
        json_put_number(json, "pid", profile->processes.items[thread->process].pid);
        json_put_text(json, "name", thread->name);
        put_amount(json, profile, thread->amount);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_shares(struct json_writer *json, const struct profile *profile, uint32_t id,
                       struct amount self, struct amount total, struct amount whole)
{
    const struct function *function = &profile->functions.items[id];

    json_put_text(json, "name", function->name);
    json_put_text(json, "module", function->module);
    json_put_number(json, "self_percent", percent_of(self.value, whole.value));
    json_put_number(json, "total_percent", percent_of(total.value, whole.value));
    json_put_number(json, "margin_percent", amount_margin(total, whole));
    json_put_number(json, "self_margin_percent", amount_margin(self, whole));
    json_put_number(json, "waiting_percent", percent_of(total.waiting, whole.value));
    if (profile_is_of_events(profile)) {
        json_put_number(json, "self", self.value);
        json_put_number(json, "self_margin", amount_value_margin(self, whole));
        json_put_number(json, "total", total.value);
        json_put_number(json, "margin", amount_value_margin(total, whole));
    }
}

static void put_functions(struct json_writer *json, const struct profile *profile,
                          const struct report *report, struct tallies tallies, struct amount whole)
{
    function_totals rows = function_totals_of(profile, tallies);

    function_totals_rank(&rows, report->ranking);
    json_open(json, "functions", '[');
    FOR_EACH (row, &rows) {
        const struct function *function = &profile->functions.items[row->function];
        json_open(json, NULL, '{');
        put_shares(json, profile, row->function, row->self, row->total, whole);
        json_put_text(json, "file", function->file);
        json_put_number(json, "line", function->line);
        json_close(json, '}');
    }
    json_close(json, ']');
    array_free(&rows);
}

/* A list with links, since JSON parsers refuse nesting as deep as real stacks. */
static void put_calls(struct json_writer *json, const struct profile *profile,
                      const struct report *report, struct tallies tallies, struct amount whole)
{
    if (report->view == VIEW_OVERVIEW || report->view == VIEW_FLAT)
        return;
    call_tree tree = call_tree_of(profile, tallies, report_tree_shape(report));

    json_open(json, "calls", '[');
    for (uint32_t id = 1; id < tree.count; id++) {
        const struct call *call = &tree.items[id];
        json_open(json, NULL, '{');
        json_put_number(json, "id", id);
        json_put_number(json, "parent", call->parent);
        put_shares(json, profile, call->function, call->self, call->total, whole);
        json_put_bool(json, "inlined", call->is_inlined);
        json_close(json, '}');
    }
    json_close(json, ']');
    table_free(&tree);
}

static void put_groups(struct json_writer *json, const struct profile *profile,
                       const struct report *report)
{
    const char *number_name = grouping_find(report->by)->number_name;
    group_table groups = groups_of(profile, report->by);

    json_put_text(json, "by", report->by);
    json_open(json, "groups", '[');
    FOR_EACH (group, &groups) {
        json_open(json, NULL, '{');
        json_put_text(json, "name", group->name);
        if (number_name)
            json_put_number(json, number_name, group->number);
        json_put_number(json, "percent",
                        percent_of(group->amount.value, profile->totals.all.value));
        json_put_number(json, "margin_percent", amount_margin(group->amount, profile->totals.all));
        put_amount(json, profile, group->amount);
        put_functions(json, profile, report, group_tallies(group), group->amount);
        put_calls(json, profile, report, group_tallies(group), group->amount);
        json_close(json, '}');
    }
    json_close(json, ']');
    groups_free(&groups);
}

void print_json_report(const struct profile *profile, const struct report *report)
{
    struct json_writer json = {.out = stdout, .broken_depth = ONE_ROW_A_LINE};

    json_open(&json, NULL, '{');
    put_summary(&json, profile);
    put_values(&json, profile);
    put_processes_and_threads(&json, profile);
    put_functions(&json, profile, report, all_tallies(profile), profile->totals.all);
    put_calls(&json, profile, report, all_tallies(profile), profile->totals.all);
    if (report->by)
        put_groups(&json, profile, report);
    json_close(&json, '}');
}
