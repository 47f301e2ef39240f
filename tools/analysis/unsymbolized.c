#include "analysis/unsymbolized.h"

#include <fnmatch.h>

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

    if (!found.busiest || percent_of(found.ns, profile->totals.unfiltered) < LEAST_PERCENT_OF_RUN)
        return false;
    profile_warn(profile, "%s had no names for %s, in %s of samples. %s", in_words(found).text,
                 runtimes[runtime].lacks, in_time_units(found.ns).text, runtimes[runtime].remedy);
    return true;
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
    if (percent_of(ns, profile->totals.all.value) >= NOTABLE_PERCENT)
        profile_warn(profile,
                     "%.0f%% of the time is in generated code with no names. To give them, %s has "
                     "to write /tmp/perf-PID.map",
                     percent_of(ns, profile->totals.all.value),
                     found.busiest ? in_words(found).text : "its runtime");
}

void unsymbolized_warn(struct profile *profile)
{
    bool has_warned = false;

    for (enum runtime runtime = RUNTIME_OTHER + 1; runtime < RUNTIME_COUNT; runtime++)
        has_warned |= warn_of_runtime(profile, runtime);
    if (!has_warned)
        warn_of_share(profile);
}
