/* Function names, one to a line, mangled or not: demangling, shortening and telling them apart. */
#include <string.h>

#include "base/demangle.h"
#include "fuzz/support/exercise.h"
#include "import/foreign/foreign_name.h"
#include "model/function_name.h"
#include "model/shown_names.h"

static void check_shown_names(const struct profile *profile)
{
    const struct function *functions = profile->functions.items;
    bool *found = allocate(profile->functions.count, sizeof *found);

    for (size_t id = 1; id < profile->functions.count; id++) {
        for (size_t other = 0; other < id; other++) {
            if (functions[other].shown_name == functions[id].shown_name)
                abort();
        }
    }
    function_match(profile, functions[profile->functions.count - 1].shown_name, found);
    free(found);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_of(data, size), *rest = text;
    struct profile profile;

    profile_init(&profile);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (*line && symbol_stem_length(line) <= strlen(line))
            foreign_function(&profile, (struct function){.name = line});
    }
    shown_names_choose(&profile);
    check_shown_names(&profile);
    profile_free(&profile);
    free(text);
    return 0;
}
