#include "analysis/unsymbolized.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"

/* Of a process's own time, and of the whole run's. Below these, it is not worth a warning. */
static const double NOTABLE_PERCENT = 20, LEAST_PERCENT_OF_RUN = 2;

static const struct {
    const char *binary;
    const char *lacks;
    const char *remedy;
} runtimes[RUNTIME_COUNT] = {
    [RUNTIME_JVM] = {"libjvm.so", "Java methods",
                     "Start it under `sampler record -- COMMAND`, with libsampler-jvm.so beside "
                     "libsampler.so"},
    [RUNTIME_NODE] = {"@(node?(js)*([-0-9])|libnode.so*)", "WebAssembly or JavaScript functions",
                      "Put NODE_OPTIONS='--perf-basic-prof --interpreted-frames-native-stack' "
                      "before the command"},
};

/* Interpreters whose own frames are not read, so that no symbols would show the user's code. */
static const struct {
    const char *language, *binary;
} unread[] = {
    {"Ruby", "@(ruby*([0-9.])|libruby*.so*)"},
    {"PHP", "@(php?(-fpm|-cgi)*([0-9.])|libphp*.so*)"},
    {"Perl", "@(perl*([0-9.])|libperl.so*)"},
};

enum runtime unsymbolized_runtime(const char *path)
{
    for (enum runtime runtime = RUNTIME_OTHER + 1; runtime < RUNTIME_COUNT; runtime++) {
        if (fnmatch(runtimes[runtime].binary, text_base_name(path), FNM_EXTMATCH) == 0)
            return runtime;
    }
    return RUNTIME_OTHER;
}

/* The processes of one runtime that ran generated code and never named any. */
struct unsymbolized_time {
    const struct process *busiest; /* or NULL */
    double count, ns;
};

static struct unsymbolized_time unsymbolized_of(const struct profile *profile, enum runtime runtime)
{
    struct unsymbolized_time found = {0};

    FOR_EACH (process, &profile->processes) {
        if (process->runtime != runtime || process->has_code_names || process->is_filtered_out ||
            percent_of(process->generated_ns, process->sampled_ns) < NOTABLE_PERCENT)
            continue;
        if (!found.busiest || process->generated_ns > found.busiest->generated_ns)
            found.busiest = process;
        found.count++;
        found.ns += process->generated_ns;
    }
    return found;
}

static struct phrase in_words(struct unsymbolized_time found)
{
    const struct phrase others = phrase_of(" and %s more", in_digits(found.count - 1).text);

    return phrase_of("%s (pid %u)%s", found.busiest->program, found.busiest->pid,
                     found.count > 1 ? others.text : "");
}

static bool warn_of_runtime(struct profile *profile, enum runtime runtime)
{
    const struct unsymbolized_time found = unsymbolized_of(profile, runtime);

    if (!found.busiest || profile->metric.kind == METRIC_OTHER ||
        percent_of(found.ns, profile->totals.unfiltered) < LEAST_PERCENT_OF_RUN)
        return false;
    profile_warn(profile, "%s had no symbols for %s, in %s of samples. %s", in_words(found).text,
                 runtimes[runtime].lacks, in_time_units(found.ns).text, runtimes[runtime].remedy);
    return true;
}

/* A recorder that could not open a binary says so, and its code is then no runtime's. */
static bool has_unopened_binary(const struct profile *profile)
{
    FOR_EACH (warning, &profile->warnings) {
        if (strstr(warning->text, "shows as generated"))
            return true;
    }
    return false;
}

/* What the agent leaves unnamed is the JVM's stubs, and stacks that it could not walk. */
static bool has_java_agent(const struct profile *profile)
{
    FOR_EACH (process, &profile->processes) {
        if (process->runtime == RUNTIME_JVM && process->has_code_names)
            return true;
    }
    return false;
}

/* For any other runtime, and for a map that leaves much out. */
static void warn_of_share(struct profile *profile)
{
    const struct unsymbolized_time found = unsymbolized_of(profile, RUNTIME_OTHER);
    const char *generated = profile_text(profile, NAME_GENERATED);
    double ns = 0;

    FOR_EACH (tally, &profile->tallies) {
        if (function_of(profile, code_leaf_of(profile, tally->stack))->name == generated)
            ns += tally->amount.value;
    }
    if (percent_of(ns, profile->totals.all.value) >= NOTABLE_PERCENT &&
        !has_unopened_binary(profile) && (found.busiest || !has_java_agent(profile)))
        profile_warn(profile,
                     "%.0f%% of the %s is in generated code with no symbols. To symbolize it, %s "
                     "has to write /tmp/perf-PID.map",
                     percent_of(ns, profile->totals.all.value), metric_noun(&profile->metric),
                     found.busiest ? in_words(found).text : "its runtime");
}

/* Flags the interpreter's functions, and says so if they have much of the time: as a warning
 * where that also explains why so much has no name. */
static void note_unread_frames(struct profile *profile, size_t row, bool *flags)
{
    double ns = 0, unnamed_ns = 0;
    bool *is_its = allocate(profile->functions.count, sizeof *is_its);

    for (size_t id = 1; id < profile->functions.count; id++) {
        const struct function *function = &profile->functions.items[id];
        is_its[id] = id > 1 && function->binary == function[-1].binary
                         ? is_its[id - 1]
                         : fnmatch(unread[row].binary, function->binary, FNM_EXTMATCH) == 0;
        flags[id] |= is_its[id];
    }
    FOR_EACH (tally, &profile->tallies) {
        const struct function *function = function_of(profile, code_leaf_of(profile, tally->stack));
        const double value = is_its[function - profile->functions.items] ? tally->amount.value : 0;
        ns += value;
        unnamed_ns += function->kind == FUNCTION_UNNAMED ? value : 0;
    }
    const struct phrase words =
        phrase_of("%s's frames are not read, so this shows the interpreter and not your %s code",
                  unread[row].language, unread[row].language);
    if (percent_of(unnamed_ns, profile->totals.all.value) >= NOTABLE_PERCENT)
        profile_warn(profile, "%s", words.text);
    else if (percent_of(ns, profile->totals.all.value) >= NOTABLE_PERCENT)
        profile_note(profile, words.text);
    free(is_its);
}

/* Only what a distribution installs has a debug package. */
static bool is_from_distribution(const struct profile *profile, const char *binary)
{
    FOR_EACH (module, &profile->modules) {
        if (strcmp(text_base_name(module->path), binary) == 0)
            return fnmatch("?(/usr)/@(lib|lib64|libexec|bin|sbin)/*", module->path, FNM_EXTMATCH) ==
                   0;
    }
    return false;
}

static void warn_of_stripped_code(struct profile *profile, const bool *is_excused)
{
    const struct function *hottest = NULL;
    double unnamed_ns = 0, hottest_ns = 0;

    FOR_EACH (tally, &profile->tallies) {
        const struct function *function = function_of(profile, code_leaf_of(profile, tally->stack));
        /* Of a whole binary with no names, symbols/ has said why. */
        if (function->kind != FUNCTION_UNNAMED || function->is_whole_binary ||
            is_excused[function - profile->functions.items])
            continue;
        unnamed_ns += tally->amount.value;
        if (tally->amount.value >= hottest_ns) {
            hottest = function;
            hottest_ns = tally->amount.value;
        }
    }
    if (hottest && percent_of(unnamed_ns, profile->totals.all.value) >= NOTABLE_PERCENT)
        profile_warn(profile,
                     "%.0f%% of the %s is in functions with no symbol, such as %s. To symbolize "
                     "them, %spoint --symbols at an unstripped copy",
                     percent_of(unnamed_ns, profile->totals.all.value),
                     metric_noun(&profile->metric), hottest->name,
                     is_from_distribution(profile, hottest->binary)
                         ? "install the debug package (-dbgsym), pass --debuginfod, or "
                         : "");
}

void unsymbolized_warn(struct profile *profile)
{
    bool *is_interpreter = allocate(profile->functions.count, sizeof *is_interpreter);
    bool has_warned = false;

    for (size_t row = 0; row < LENGTH(unread); row++)
        note_unread_frames(profile, row, is_interpreter);
    warn_of_stripped_code(profile, is_interpreter);
    free(is_interpreter);

    for (enum runtime runtime = RUNTIME_OTHER + 1; runtime < RUNTIME_COUNT; runtime++)
        has_warned |= warn_of_runtime(profile, runtime);
    if (!has_warned)
        warn_of_share(profile);
}
