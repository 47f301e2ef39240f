#include "compare/likeness.h"

#include <stdarg.h>
#include <string.h>

#include "analysis/summary.h"

/* Stretches whose lengths differ by less than this are taken to be as long. */
static const double LENGTH_TOLERANCE = 0.05;

enum extent { FOREIGN, COMPLETE, PARTIAL, TRUNCATED };

struct judged_run {
    const char *source;
    const struct process *process;
    enum extent extent;
};

struct root *roots_of(const struct profile *profile)
{
    const struct process *blank = profile->processes.items;
    struct root *roots = allocate(profile->runs.count + 1, sizeof *roots);

    for (size_t id = 0; id < profile->runs.count; id++)
        roots[id] = (struct root){blank, blank};
    FOR_EACH (process, &profile->processes) {
        const struct run key = {.recorded_id = process->run};
        const uint32_t id = process->start_ns ? table_find(&profile->runs, &key, file) : NOT_FOUND;
        if (id != NOT_FOUND &&
            (roots[id].first == blank || process->start_ns < roots[id].first->start_ns))
            roots[id] = (struct root){process, process};
    }
    for (size_t id = 0; id < profile->runs.count; id++) {
        while (roots[id].last->after_exec)
            roots[id].last = &blank[roots[id].last->after_exec];
    }
    return roots;
}

/* The first obstacle is the one to name. */
__attribute__((format(printf, 2, 3))) static void obstruct(struct likeness *likeness,
                                                           const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!*likeness->obstacle)
        vsnprintf(likeness->obstacle, sizeof likeness->obstacle, format, arguments);
    va_end(arguments);
}

static void check_units(struct likeness *likeness, const struct profile *const profiles[SIDES])
{
    const struct metric *before = &profiles[BEFORE]->metric, *after = &profiles[AFTER]->metric;

    if (!metrics_are_equal(before, after)) {
        /* Bare counts are of time, so their shares can be held against a clock's. */
        likeness->has_like_shares = (before->kind == METRIC_SAMPLES && metric_is_clock(after)) ||
                                    (after->kind == METRIC_SAMPLES && metric_is_clock(before));
        if (likeness->has_like_shares)
            obstruct(likeness,
                     "one side has only counts, which do not say how much time they stand for");
        else
            obstruct(likeness, "the before side measures %s (%s), and the after side %s (%s)",
                     before->name, before->unit_name, after->name, after->unit_name);
    }
    for (enum side side = BEFORE; side < SIDES; side++) {
        if (profiles[side]->recording.has_mixed_clocks)
            obstruct(likeness, "the files of the %s side are not all on one clock",
                     side_name(side));
        if (profiles[side]->recording.is_damaged)
            obstruct(likeness, "a file of the %s side is damaged or truncated", side_name(side));
        likeness->has_like_shares &= !profiles[side]->recording.has_mixed_clocks;
    }
}

static enum extent extent_of(const struct profile *profile, const struct process *process)
{
    if (!process->start_ns)
        return FOREIGN;
    if (process->state == PROCESS_RUNNING || process->state == PROCESS_UNKNOWN)
        return PARTIAL;
    if (process->state == PROCESS_ENDED && process->ending.how != ENDED_BY_SIGNAL &&
        process->ending.how != ENDED_BY_EXEC)
        return process->ending.how == ENDED_BY_ROTATION || process->ending.how == ENDED_BY_LEAVING
                   ? PARTIAL
                   : COMPLETE;
    return process->end_ns >= profile->query.to_ns ? PARTIAL : TRUNCATED;
}

static bool end_alike(struct judged_run a, struct judged_run b, bool ignores_failure)
{
    if (a.extent != b.extent || a.extent == PARTIAL)
        return a.extent == b.extent;
    if (a.extent == COMPLETE)
        return ignores_failure || a.process->ending.code == b.process->ending.code;
    return a.process->state == b.process->state && a.process->ending.how == b.process->ending.how &&
           a.process->ending.code == b.process->ending.code;
}

static void check_endings(struct likeness *likeness, const struct profile *const profiles[SIDES],
                          struct root *const roots[SIDES], bool ignores_failure)
{
    struct judged_run model = {0}, unlike = {0}, cut = {0};

    for (enum side side = BEFORE; side < SIDES; side++) {
        for (size_t id = 0; id < profiles[side]->runs.count; id++) {
            const struct process *process = roots[side][id].last;
            const struct judged_run run = {profiles[side]->runs.items[id].source, process,
                                           extent_of(profiles[side], process)};
            likeness->is_complete &= run.extent == COMPLETE;
            likeness->is_partial &= run.extent == PARTIAL;
            if (run.extent == FOREIGN)
                continue;
            model = model.process ? model : run;
            unlike = end_alike(model, run, ignores_failure) ? unlike : run;
            cut = run.extent == TRUNCATED ? run : cut;
            if (run.extent != PARTIAL && process_is_dead(process) && process->ending.code != 0)
                likeness->failure = process;
        }
    }
    const bool is_signal = cut.process && !unlike.process && process_is_dead(cut.process);
    if (cut.process && !(is_signal && ignores_failure))
        obstruct(likeness, "the run in %s was cut short. Its ending: %s%s", cut.source,
                 summary_ending(cut.process).text,
                 is_signal ? ". If its work was done by then, pass --ignore-failure" : "");
    if (unlike.process)
        obstruct(likeness, "the runs did not do the same work. The ending of %s: %s; of %s: %s%s",
                 model.source, summary_ending(model.process).text, unlike.source,
                 summary_ending(unlike.process).text,
                 model.extent == unlike.extent ? ". --ignore-failure compares them anyway" : "");
    likeness->has_like_shares &= !unlike.process;
}

static void check_lengths(struct likeness *likeness, const struct profile *const profiles[SIDES])
{
    const double before =
        summary_elapsed_ns(profiles[BEFORE]) / (double)profiles[BEFORE]->runs.count;
    const double after = summary_elapsed_ns(profiles[AFTER]) / (double)profiles[AFTER]->runs.count;

    if (fabs(after - before) > LENGTH_TOLERANCE * fmax(before, after))
        obstruct(likeness, "the sides are partial runs, recorded for %s and for %s",
                 in_time_units(before).text, in_time_units(after).text);
}

/* A command that differs in every run has a parameter. One that differs in some is a stray. */
static void check_commands(struct likeness *likeness, const struct profile *profile,
                           const struct root *roots)
{
    struct command {
        const char *text, *source;
    };
    TABLE(struct command) commands = {0};
    size_t known = 0;

    for (size_t id = 0; id < profile->runs.count; id++) {
        const struct command command = {roots[id].first->command, profile->runs.items[id].source};
        if (*command.text) {
            table_intern(&commands, &command, text);
            known++;
        }
    }
    likeness->commands_vary |= commands.count > 1;
    if (commands.count > 1 && commands.count < known) {
        obstruct(likeness, "%s and %s are on one side, but ran different commands",
                 commands.items[0].source, commands.items[1].source);
        likeness->has_like_shares = false;
    }
    table_free(&commands);
}

static void check_builds(struct likeness *likeness, const struct profile *profile,
                         const struct root *root, enum side side)
{
    const struct module *first = NULL;

    FOR_EACH (module, &profile->modules) {
        if (!*module->build_id || strcmp(text_base_name(module->path), root->last->program) != 0)
            continue;
        first = first ? first : module;
        if (module->path == first->path && module->build_id != first->build_id) {
            obstruct(likeness, "the runs of the %s side are of different builds of %s",
                     side_name(side), module->path);
            likeness->has_like_shares = false;
        }
    }
}

struct likeness likeness_of(const struct profile *const profiles[SIDES], bool ignores_failure)
{
    struct likeness likeness = {.has_like_shares = true, .is_complete = true, .is_partial = true};
    struct root *roots[SIDES] = {roots_of(profiles[BEFORE]), roots_of(profiles[AFTER])};

    check_units(&likeness, profiles);
    check_endings(&likeness, profiles, roots, ignores_failure);
    if (likeness.is_partial)
        check_lengths(&likeness, profiles);
    for (enum side side = BEFORE; side < SIDES; side++) {
        check_commands(&likeness, profiles[side], roots[side]);
        if (profiles[side]->runs.count > 1)
            check_builds(&likeness, profiles[side], roots[side], side);
        free(roots[side]);
    }
    return likeness;
}
