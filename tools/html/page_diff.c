#include "html/page_diff.h"

#include <time.h>

#include "settings/duration.h"
#include "views/diff_words.h"

static void put_lane(struct json_writer *json, struct lane_tables *tables, const struct diff *diff,
                     enum side side, bool of_outliers)
{
    const struct profile *profile = diff->pairing.profiles[side];
    struct lane lane = {0};

    FOR_EACH (tally, &profile->tallies) {
        if ((diff->runs.sides[side].batch_of_run[tally->run] == NO_BATCH) == of_outliers)
            lane_add(
                &lane, tables, profile,
                &(struct sample){.value = tally->amount.value,
                                 .count = tally->amount.samples,
                                 .stack = tally->stack,
                                 .of = (uint8_t)profile->query.value,
                                 .variance = (float)(tally->amount.squares * tally->amount.samples /
                                                     fmax(1, pow(tally->amount.value, 2)))});
    }
    json_open(json, NULL, '{');
    json_put_number(json, "side", side);
    json_put_bool(json, "isOutlier", of_outliers);
    lane_put(&lane, json);
    json_close(json, '}');
}

static struct phrase when_recorded(const struct profile *profile)
{
    const time_t start = (time_t)(profile->recording.start_ns / NS_PER_S);
    struct phrase words = {""};
    struct tm parts;

    if (start && gmtime_r(&start, &parts))
        strftime(words.text, sizeof words.text, "%F %T UTC", &parts);
    return words;
}

static void put_side(struct json_writer *json, const struct diff *diff, enum side side)
{
    const struct profile *profile = diff->pairing.profiles[side];
    const double elapsed = shift_on(diff->runs.figures[FIGURE_ELAPSED], side);

    json_open(json, NULL, '{');
    json_put_text(json, "name", diff->titles[side]);
    json_put_number(json, "runs", fmax(1, diff->runs.sides[side].count));
    json_open(json, "facts", '[');
    json_put_text(json, NULL, counted((double)profile->runs.count, "run").text);
    json_put_text(json, NULL, counted(profile->totals.all.samples, "sample").text);
    if (elapsed > 0)
        json_put_text(json, NULL,
                      phrase_of("%s elapsed%s", in_time_units(elapsed).text,
                                profile->runs.count > 1 ? " each" : "")
                          .text);
    json_put_text(json, NULL, when_recorded(profile).text);
    json_close(json, ']');
    json_close(json, '}');
}

static void put_words(struct json_writer *json, const struct diff *diff)
{
    struct arena arena = {0};
    text_array remarks = diff_remarks(diff, &arena);

    json_put_text(json, "headline", diff_headline(diff, &arena));
    json_put_number(json, "direction",
                    diff->verdict.certainty == VERDICT_MEASURED ? 0 : diff->verdict.direction);
    json_open(json, "remarks", '[');
    FOR_EACH (remark, &remarks)
        json_put_text(json, NULL, *remark);
    json_close(json, ']');
    array_free(&remarks);
    arena_free(&arena);
}

static void put_quantities(struct json_writer *json, const struct diff *diff, enum quantity first)
{
    static const char *const names[] = {[BY_SHARE] = "share", [BY_TIME] = "time"};

    json_open(json, "quantities", '[');
    json_put_text(json, NULL, names[diff_obstacle(diff) ? BY_SHARE : first]);
    if (!diff_obstacle(diff))
        json_put_text(json, NULL, names[first == BY_TIME ? BY_SHARE : BY_TIME]);
    json_close(json, ']');
}

static void put_causes(struct json_writer *json, struct page_code *code, const struct diff *diff)
{
    json_open(json, "causes", '[');
    FOR_EACH (cause, &diff->causes) {
        json_open(json, NULL, '[');
        json_put_number(json, NULL,
                        page_code_function(code, diff->pairing.rows.items[cause->row].function));
        json_put_text(json, NULL, cause->measure == MEASURE_SELF ? "self" : "total");
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void put_shifts(struct json_writer *json, const struct shift shifts[MEASURES])
{
    for (int measure = 0; measure < MEASURES; measure++) {
        json_put_number(json, NULL, shifts[measure].noise);
        json_put_number(json, NULL, shift_is_real(shifts[measure]));
    }
}

static void put_verdicts(struct json_writer *json, struct page_code *code, const struct diff *diff)
{
    json_open(json, "verdicts", '{');
    FOR_EACH (change, &diff->pairing.rows) {
        const uint32_t function = page_code_function(code, change->function);
        if (!function)
            continue;
        json_open(json, phrase_of("%u", function).text, '[');
        json_put_number(json, NULL, change->is_unmatched);
        put_shifts(json, change->times);
        put_shifts(json, change->shares);
        json_close(json, ']');
    }
    json_close(json, '}');
}

void page_diff_put(struct json_writer *json, struct lane_tables *tables, const struct diff *diff,
                   enum quantity first)
{
    json_open(json, "lanes", '[');
    for (enum side side = BEFORE; side < SIDES; side++) {
        put_lane(json, tables, diff, side, false);
        put_lane(json, tables, diff, side, true);
    }
    json_close(json, ']');

    json_open(json, "diff", '{');
    put_words(json, diff);
    put_quantities(json, diff, first);
    json_open(json, "sides", '[');
    put_side(json, diff, BEFORE);
    put_side(json, diff, AFTER);
    json_close(json, ']');
    put_causes(json, tables->code, diff);
    put_verdicts(json, tables->code, diff);
    json_close(json, '}');
}
