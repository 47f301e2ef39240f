#include "analysis/summary.h"
#include "base/json.h"
#include "views/diff.h"
#include "views/diff_words.h"

static void put_side(struct json_writer *json, const struct diff *diff, enum side side)
{
    const struct profile *profile = diff->pairing.profiles[side];

    json_open(json, side_name(side), '{');
    json_put_text(json, "command", summary_title(profile));
    json_put_number(json, "samples", profile->totals.all.samples);
    json_put_number(json, "seconds", metric_seconds(&profile->metric, profile->totals.all.value));
    json_put_text(json, "unit", profile->metric.unit_name);
    json_put_number(json, "runs", (double)profile->runs.count);
    json_put_number(json, "outliers", diff->runs.sides[side].outliers);
    json_open(json, "lost_names", '[');
    FOR_EACH (spot, &diff->pairing.blind_spots) {
        if (spot->side == side && spot->module->has_lost_names)
            json_put_text(json, NULL, spot->module->path);
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void put_share(struct json_writer *json, const char *key, struct shift shift)
{
    json_open(json, key, '{');
    json_put_number(json, "before_percent", shift.before);
    json_put_number(json, "after_percent", shift.after);
    json_put_number(json, "change_points", shift_change(shift));
    json_put_number(json, "noise_points", shift.noise);
    json_put_bool(json, "real", shift_is_real(shift));
    json_close(json, '}');
}

static void put_value(struct json_writer *json, const char *key, const struct diff *diff,
                      struct shift shift, bool is_real)
{
    json_open(json, key, '{');
    json_put_number(json, "before", shift.before);
    json_put_number(json, "after", shift.after);
    json_put_number(json, "noise", shift.noise);
    json_put_number(json, "before_seconds", metric_seconds(&diff->after->metric, shift.before));
    json_put_number(json, "after_seconds", metric_seconds(&diff->after->metric, shift.after));
    json_put_number(json, "noise_seconds", metric_seconds(&diff->after->metric, shift.noise));
    json_put_bool(json, "real", is_real);
    json_close(json, '}');
}

static void put_run_time(struct json_writer *json, const char *key, const struct diff *diff,
                         struct shift shift)
{
    put_value(json, key, diff, shift, shift_is_real(shift) && !run_times_are_single(&diff->runs));
}

static void put_whole(struct json_writer *json, const struct diff *diff)
{
    static const char *const verdicts[] = {[VERDICT_NONE] = "none",
                                           [VERDICT_MEASURED] = "measured",
                                           [VERDICT_PROBABLE] = "probable",
                                           [VERDICT_SUSPECT] = "probable",
                                           [VERDICT_REAL] = "real"};
    struct arena arena = {0};
    text_array remarks = diff_remarks(diff, &arena);
    const struct verdict verdict = diff->verdict;
    const struct shift *figures = diff->runs.figures;

    json_put_text(json, "verdict", verdicts[verdict.certainty]);
    if (diff_obstacle(diff)) {
        json_put_text(json, "obstacle", diff_obstacle(diff));
    } else {
        json_put_text(json, "verdict_on", verdict.figure == FIGURE_ELAPSED ? "elapsed" : "time");
        if (isfinite(verdict.percent))
            json_put_number(json, "change_percent", verdict.percent);
        json_put_number(json, "drift_percent", 100 * (diff->drift.factor - 1));
        put_run_time(json, "time", diff,
                     figures[verdict.figure == FIGURE_CPU ? FIGURE_CPU : FIGURE_SAMPLED]);
        if (diff->likeness.is_complete && metric_is_clock(&diff->after->metric))
            put_run_time(json, "elapsed", diff, figures[FIGURE_ELAPSED]);
    }
    json_open(json, "remarks", '[');
    FOR_EACH (remark, &remarks)
        json_put_text(json, NULL, *remark);
    json_close(json, ']');
    array_free(&remarks);
    arena_free(&arena);
}

static void put_function(struct json_writer *json, const struct diff *diff, unsigned row,
                         bool is_cause)
{
    const struct change *change = &diff->pairing.rows.items[row];

    json_open(json, NULL, '{');
    json_put_text(json, "name", change->function->name);
    json_put_text(json, "file", change->function->file);
    json_put_text(json, "module", change->function->module);
    json_put_bool(json, "cause", is_cause);
    json_put_bool(json, "matched", !change->is_unmatched);
    put_share(json, "total", change->shares[MEASURE_TOTAL]);
    put_share(json, "self", change->shares[MEASURE_SELF]);
    for (int measure = 0; measure < MEASURES && !diff_obstacle(diff); measure++)
        put_value(json, measure == MEASURE_TOTAL ? "time" : "self_time", diff,
                  change->times[measure], shift_is_real(change->times[measure]));
    json_close(json, '}');
}

static void put_functions(struct json_writer *json, const struct diff *diff, enum quantity quantity)
{
    id_array rows = diff_ranking(diff, BY_SHARE, MEASURE_TOTAL);
    bool *is_cause = allocate(diff->pairing.rows.count, sizeof *is_cause);

    json_open(json, "functions", '[');
    FOR_EACH (cause, &diff->causes) {
        if (quantity == BY_TIME && !is_cause[cause->row])
            put_function(json, diff, cause->row, true);
        is_cause[cause->row] = true;
    }
    FOR_EACH (row, &rows) {
        if (quantity == BY_SHARE || !is_cause[*row])
            put_function(json, diff, *row, is_cause[*row]);
    }
    json_close(json, ']');
    free(is_cause);
    array_free(&rows);
}

void print_json_diff(const struct diff *diff, enum quantity quantity)
{
    struct json_writer json = {.out = stdout, .broken_depth = 2};

    json_open(&json, NULL, '{');
    put_side(&json, diff, BEFORE);
    put_side(&json, diff, AFTER);
    put_whole(&json, diff);
    put_functions(&json, diff, quantity);
    json_close(&json, '}');
}
