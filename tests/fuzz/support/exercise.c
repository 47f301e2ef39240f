#include "fuzz/support/exercise.h"

#include "analysis/summary.h"
#include "export/export.h"
#include "html/page_data.h"
#include "import/process_life.h"
#include "model/filter.h"
#include "settings/duration.h"
#include "symbols/symbolizer.h"
#include "views/diff.h"
#include "views/report.h"
#include "views/samples.h"

/* A .cpuprofile has a sample for each period, up to a million, which would leave no time to fuzz.
 */
static bool has_few_periods(const struct profile *profile)
{
    const double period = profile->metric.period > 0
                              ? profile->metric.period
                              : NS_PER_MS / metric_ns_per_unit(&profile->metric);

    return profile->totals.all.value < 1000 * period;
}

/* That leaves the exported names that the profile itself has. */
static void name_without_binaries(struct profile *profile)
{
    for (unsigned id = 1; id < profile->locations.count; id++) {
        const struct location location = profile->locations.items[id];
        struct binary binary = {.split.module = &profile->modules.items[location.module]};
        if (location.frame == 0)
            symbolize_locations(profile, &binary, "module", &id, 1);
    }
}

static void show(struct profile *profile)
{
    static const struct report reports[] = {
        {VIEW_OVERVIEW, .least_percent = -1},
        {VIEW_TREE, .by = "process"},
        {VIEW_FLAT, .by = "label:k"},
    };

    name_without_binaries(profile);
    process_link_execs(profile);
    profile_finish(profile);
    summary_add_warnings(profile);
    for (size_t i = 0; i < LENGTH(reports); i++)
        print_report(profile, &reports[i]);
    print_json_report(profile, &reports[1]);
    print_samples(profile, true);
    folded_exporter.write(profile, stdout);
    pprof_exporter.write(profile, stdout);
    svg_exporter.write(profile, stdout);
    if (has_few_periods(profile))
        cpuprofile_exporter.write(profile, stdout);
    write_page_data(stdout, &(struct page){.profile = profile});
    if (profile->totals.all.value > 0) {
        struct diff diff = diff_of(profile, profile, (struct diff_options){0});
        print_diff(&diff, BY_TIME, 0);
        print_json_diff(&diff, BY_TIME);
        write_page_data(stdout, &(struct page){.diff = &diff});
        diff_free(&diff);
    }
}

/* Gives the set of values that the file has. */
static unsigned read_and_show(const struct importer *importer, struct bytes file, enum value value)
{
    struct profile profile;
    const struct source source = {"input", fmemopen((void *)file.data, file.size, "rb"), file.size,
                                  false};
    profile_init(&profile);
    profile.query.keep = KEEP_THREADS | KEEP_LABELS | KEEP_SLICES | KEEP_SAMPLES | KEEP_HEAP;
    profile.query.value = value;
    profile.query.side_values = (HEAP_VALUES | LOCK_VALUES) & ~VALUE_BIT(value);
    profile.query.splits_places = file.size % 2;
    if (importer->read(&profile, &source))
        show(&profile);
    const unsigned values = profile.recording.values;
    profile_free(&profile);
    fclose(source.file);
    return values;
}

void exercise(const struct importer *importer, struct bytes file)
{
    const enum value value = (enum value)(file.size % (VALUE_COUNT - 1) + 1);

    if (file.size > 0 && importer->recognises(file) &&
        read_and_show(importer, file, VALUE_NONE) & VALUE_BIT(value))
        read_and_show(importer, file, value);
}
