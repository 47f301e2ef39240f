#include "export/export.h"

#include <string.h>

#include "base/message.h"
#include "base/text.h"

static const struct exporter *const exporters[] = {
    &folded_exporter,
    &pprof_exporter,
    &cpuprofile_exporter,
    NULL,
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
