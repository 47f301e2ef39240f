#include "commands/reading.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "analysis/summary.h"
#include "base/message.h"
#include "commands/options.h"
#include "import/inputs.h"
#include "model/filter.h"
#include "settings/duration.h"
#include "symbols/symbols.h"

const struct option reading_options[] = {
    {"thread", 0, "NAME|TID", "only this thread; a name may have * and ?"},
    {"process", 0, "NAME|PID", "only this process; a name may have * and ?"},
    {"label", 0, "KEY=VALUE", "only samples with this label"},
    {"from", 0, "TIME", "start 5s after the start, or -5s before the end"},
    {"to", 0, "TIME", "stop at this time, counted as for --from"},
    {"focus", 0, "FUNCTION", "only stacks that have this function"},
    {"ignore", 0, "FUNCTION", "only stacks that lack this function"},
    {"hide", 0, "PATTERN", "hide a function, module or path; callers get its time"},
    {"own-code", 0, NULL, "hide installed packages, system and standard libraries"},
    {"interpreter", 0, NULL, "show the Python interpreter's own native frames"},
    {"value", 0, "NAME", "show this, not time: alloc_space, inuse_space, delay..."},
    {"symbols", 0, "DIR", "also look here for binaries and debug files"},
    {"debuginfod", 0, NULL, "download debug files from $DEBUGINFOD_URLS"},
    {0},
};

/* A value of --from or --to. */
struct moment {
    bool is_given, is_from_end;
    uint64_t ns;
};

struct reading {
    const char *subject;
    struct moment from, to;
    struct filter filter;
    struct symbol_options symbols;
    struct inputs inputs;
};

static bool parse_moment(const struct arguments *arguments, const char *name, struct moment *moment)
{
    const char *text = option_value(arguments, name);

    if (!text)
        return true;
    *moment = (struct moment){.is_given = true, .is_from_end = *text == '-'};
    const char *problem =
        strcmp(text, "0") == 0 ? NULL : duration_parse(text + moment->is_from_end, &moment->ns);
    return !problem || complain("--%s \"%s\" %s", name, text, problem);
}

static bool parse_reading(struct reading *reading, const struct arguments *arguments)
{
    reading->filter = (struct filter){.threads = option_values(arguments, "thread"),
                                      .processes = option_values(arguments, "process"),
                                      .labels = option_values(arguments, "label"),
                                      .focus = option_values(arguments, "focus"),
                                      .ignore = option_values(arguments, "ignore")};
    reading->filter.hiding =
        (struct hiding){.patterns = option_values(arguments, "hide"),
                        .hides_libraries = option_value(arguments, "own-code") != NULL,
                        .shows_interpreter = option_value(arguments, "interpreter") != NULL,
                        .spared = reading->subject};
    reading->symbols = (struct symbol_options){option_values(arguments, "symbols"),
                                               option_value(arguments, "debuginfod") != NULL};
    FOR_EACH (label, &reading->filter.labels) {
        if (!strchr(*label, '='))
            return complain("--label takes KEY=VALUE, not \"%s\"", *label);
    }
    FOR_EACH (folder, &reading->symbols.folders) {
        if (access(*folder, R_OK) != 0)
            return complain("--symbols %s: %s", *folder, strerror(errno));
    }
    if (!parse_moment(arguments, "from", &reading->from) ||
        !parse_moment(arguments, "to", &reading->to))
        return false;

    const struct moment from = reading->from, to = reading->to;
    return !(from.is_given && to.is_given && from.is_from_end == to.is_from_end &&
             (from.is_from_end ? from.ns < to.ns : from.ns > to.ns)) ||
           complain("--from is later than --to");
}

static uint64_t time_of(struct moment moment, const struct profile *extent)
{
    return moment.is_from_end ? extent->recording.end_ns - MIN(moment.ns, extent->recording.end_ns)
                              : extent->recording.start_ns + moment.ns;
}

/* The start and the end are known only once all is read, so this takes a pass of its own. */
static bool set_window(struct profile *profile, struct reading *reading)
{
    struct profile extent;

    if (!reading->from.is_given && !reading->to.is_given)
        return true;
    profile_init(&extent);
    extent.query.from_ns = UINT64_MAX;
    const bool ok = inputs_read(&reading->inputs, &extent) &&
                    (!extent.recording.has_untimed_samples ||
                     complain("--from and --to need the time of each sample, which only sampler's "
                              "own profiles have"));
    if (reading->from.is_given)
        profile->query.from_ns = time_of(reading->from, &extent);
    if (reading->to.is_given)
        profile->query.to_ns = time_of(reading->to, &extent);
    profile_free(&extent);
    return ok;
}

static int load(struct profile *profile, struct reading *reading)
{
    if (!set_window(profile, reading) || !inputs_read(&reading->inputs, profile))
        return STATUS_FAILED;
    symbols_resolve(profile, &reading->symbols);
    const bool is_finished = profile_finish(profile);
    if (is_finished)
        summary_add_warnings(profile);
    progress_clear();
    FOR_EACH (warning, &profile->warnings)
        complain("%s", warning->text);
    return is_finished ? STATUS_DONE : STATUS_WRONG_USAGE;
}

/* A value's kin are the others that its option records. */
static unsigned side_values(unsigned keep, const struct query *query)
{
    const enum value value = query->value;

    if (keep & KEEP_ALL_VALUES)
        return (HEAP_VALUES | LOCK_VALUES) & ~VALUE_BIT(value);
    if (keep & KEEP_KIN && value)
        return (VALUE_BIT(value) & HEAP_VALUES ? HEAP_VALUES : LOCK_VALUES) & ~VALUE_BIT(value);
    return keep & KEEP_HEADLINES && !query->wanted_value ? HEADLINE_VALUES : 0;
}

int read_profiles_about(const char *function, struct profile *profile,
                        const struct arguments *arguments, size_t first, size_t count,
                        unsigned keep)
{
    struct reading reading = {.subject = function};
    int status = STATUS_WRONG_USAGE;

    profile_init(profile);
    if (parse_reading(&reading, arguments)) {
        profile->query.keep = keep;
        reading.inputs.wants_series = profile->query.splits_places = keep & KEEP_SLICES;
        profile->query.wanted_value = option_value(arguments, "value");
        profile->query.value = value_named(profile->query.wanted_value);
        profile->query.side_values = side_values(keep, &profile->query);
        filter_attach(profile, &reading.filter);
        status = inputs_find(&reading.inputs, arguments->operands.items + first, count)
                     ? load(profile, &reading)
                     : STATUS_FAILED;
    }
    filter_free(&reading.filter);
    array_free(&reading.symbols.folders);
    inputs_free(&reading.inputs);
    return status;
}
