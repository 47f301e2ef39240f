#include "export/export.h"

#include <fnmatch.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"

const struct exporter *const exporters[] = {
    &folded_exporter, &pprof_exporter, &cpuprofile_exporter, &svg_exporter, NULL,
};

const struct exporter *exporter_find(const char *name)
{
    struct guess guess = {.typed = name};
    struct phrase names = {""};

    for (const struct exporter *const *exporter = exporters; *exporter; exporter++) {
        if (strcmp((*exporter)->name, name) == 0)
            return *exporter;
        guess_consider(&guess, (*exporter)->name);
        names = phrase_of("%s%s %s", names.text, *names.text ? "," : "; choose from",
                          (*exporter)->name);
    }
    complain("there is no format called %s%s", name,
             guess.best ? guess_phrase(&guess, "").text : names.text);
    return NULL;
}

const struct exporter *exporter_for_file(const char *path)
{
    const struct exporter *const *exporter = exporters;

    while (*exporter && fnmatch((*exporter)->files, path, FNM_EXTMATCH | FNM_CASEFOLD) != 0)
        exporter++;
    return *exporter;
}
