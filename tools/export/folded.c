/* Folded stacks, as flamegraph.pl reads them: "main;work;leaf 12". */
#include <math.h>

#include "analysis/call_tree.h"
#include "base/text.h"
#include "export/export.h"
#include "settings/duration.h"

/* The format has no quoting, so a separator in a name has to become something else. */
static void put_name(FILE *out, const char *name)
{
    while (*name) {
        const char *start = name;
        while (byte_is_plain(*name) && *name != ';')
            name++;
        fwrite_unlocked(start, 1, (size_t)(name - start), out);
        if (!*(start = name))
            break;
        const uint32_t character = text_next(&name);
        if (character == ';')
            fputc_unlocked(':', out);
        else if (character_is_control(character) || character == REPLACEMENT_CHARACTER)
            fputc_unlocked('?', out);
        else
            fwrite_unlocked(start, 1, (size_t)(name - start), out);
    }
}

/* Flags the functions that are known to differ from another of their name. The caller frees it. */
static bool *find_namesakes(const struct profile *profile)
{
    text_map firsts = {0};
    bool *flags = allocate(profile->functions.count, sizeof *flags);

    for (uint32_t id = 1; id < profile->functions.count; id++) {
        const struct function *function = &profile->functions.items[id];
        if (function->kind == FUNCTION_MARKER || (!*function->file && !*function->module))
            continue;
        unsigned *first = text_map_at(&firsts, function->name);
        if (*first)
            flags[id] = flags[*first] = true;
        else
            *first = id;
    }
    array_free(&firsts);
    return flags;
}

static double value_of_one_count(const struct profile *profile)
{
    if (profile->metric.unit != UNIT_NANOSECONDS)
        return 1;
    if (profile_is_of_events(profile)) /* most waits for a lock are well under a millisecond */
        return 1e3;
    return profile->metric.period > 0 ? profile->metric.period : NS_PER_MS;
}

static bool write_folded(const struct profile *profile, FILE *out)
{
    const bool is_rounded =
        profile->metric.unit == UNIT_NANOSECONDS || profile_is_of_events(profile);
    const double one = value_of_one_count(profile);
    call_tree tree = call_tree_of(profile, all_tallies(profile), (struct tree_shape){0});
    bool *has_namesake = find_namesakes(profile);
    id_array path = {0};
    double owed = 0; /* what rounding has left over, so that the counts still add up to the time */

    for (uint32_t id = 1; id < tree.count; id++) {
        const double exact = tree.items[id].self.value / one;
        const double count = is_rounded ? floor(exact + owed + 0.5) : exact;
        owed += exact - count;
        if (count <= 0)
            continue;
        for (uint32_t call = id; call; call = tree.items[call].parent)
            array_push(&path, tree.items[call].function);
        while (path.count > 0) {
            const struct function *function = &profile->functions.items[path.items[--path.count]];
            put_name(out, function->name);
            if (has_namesake[path.items[path.count]])
                put_name(out, function->shown_name + function->place);
            fputc_unlocked(path.count > 0 ? ';' : ' ', out);
        }
        fprintf(out, "%.15g\n", count);
    }
    free(has_namesake);
    array_free(&path);
    table_free(&tree);
    return true;
}

const struct exporter folded_exporter = {
    .name = "folded", .files = "*.@(folded|collapsed)", .write = write_folded};
