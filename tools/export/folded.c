/* Folded stacks, as flamegraph.pl reads them: "main;work;leaf 12". */
#include <math.h>

#include "base/text.h"
#include "export/export.h"
#include "model/call_tree.h"

/* The format has no quoting, so a separator in a name has to become something else. */
static void put_name(FILE *out, const char *name)
{
    while (*name) {
        const char *start = name;
        const uint32_t character = text_next(&name);
        if (character == ';')
            fputc_unlocked(':', out);
        else if (character_is_control(character) || character == REPLACEMENT_CHARACTER)
            fputc_unlocked('?', out);
        else
            fwrite_unlocked(start, 1, (size_t)(name - start), out);
    }
}

static bool write_folded(const struct profile *profile, FILE *out)
{
    const double interval_ns = profile->interval_ns ? (double)profile->interval_ns : NOMINAL_NS;
    call_tree tree = call_tree_of(profile, all_tallies(profile), (struct tree_shape){0});
    id_array path = {0};
    double owed = 0; /* what rounding has left over, so that the counts still add up to the time */

    for (uint32_t id = 1; id < tree.count; id++) {
        const double exact = tree.items[id].self.ns / interval_ns;
        const double count = profile->has_bare_counts ? exact : floor(exact + owed + 0.5);
        owed += exact - count;
        if (count <= 0)
            continue;
        for (uint32_t call = id; call; call = tree.items[call].parent)
            array_push(&path, tree.items[call].function);
        while (path.count > 0) {
            put_name(out, profile->functions.items[path.items[--path.count]].name);
            fputc_unlocked(path.count > 0 ? ';' : ' ', out);
        }
        fprintf(out, "%.15g\n", count);
    }
    array_free(&path);
    table_free(&tree);
    return true;
}

const struct exporter folded_exporter = {.name = "folded", .write = write_folded};
