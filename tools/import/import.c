#include "import/import.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/gzip.h"
#include "base/message.h"
#include "import/foreign/unreadable.h"

static const struct importer *const importers[] = {
    &native_importer,      &pprof_importer,  &cpuprofile_importer,
    &perf_script_importer, &folded_importer, NULL,
};

static bool read_with(const struct importer *importer, struct profile *profile,
                      const struct source *source)
{
    const struct metric earlier = profile->intake.metric, *own = &profile->intake.metric;

    profile->intake.source = profile_text(profile, source->name);
    if (profile->recording.file_count++ == 0)
        profile->recording.source = profile->intake.source;
    return importer->read(profile, source) &&
           (!earlier.name || metrics_are_equal(&earlier, own) ||
            (earlier.kind != METRIC_OTHER && own->kind != METRIC_OTHER) ||
            complain("%s measures %s and %s measures %s, so they cannot be added up", source->name,
                     metric_noun(own), profile->recording.source, metric_noun(&earlier)));
}

static bool import_plain(struct profile *profile, const struct source *source)
{
    char head[IMPORT_HEAD_BYTES];

    rewind(source->file);
    const size_t size = fread(head, 1, sizeof head, source->file);
    if (ferror(source->file))
        return complain("cannot read %s: %s", source->name, strerror(errno));
    rewind(source->file);

    if (!native_importer.recognises((struct bytes){head, size}) &&
        refuse_if_unreadable(source->name, (struct bytes){head, size}))
        return false;
    for (const struct importer *const *importer = importers; *importer; importer++) {
        if ((*importer)->recognises((struct bytes){head, size}))
            return read_with(*importer, profile, source);
    }
    return complain("%s is not a profile. If it is folded stacks, save it as UTF-8, or as UTF-16 "
                    "with a byte order mark",
                    source->name);
}

bool import_source(struct profile *profile, const struct source *source)
{
    struct source inflated = *source;

    if (!gzip_recognises(source->file))
        return import_plain(profile, source);
    inflated.file = gzip_inflate(source->file, source->name, MAX_INFLATED_BYTES);
    if (!inflated.file)
        return false;
    inflated.size = (uint64_t)ftello(inflated.file);
    const bool ok = inflated.size > 0 ? import_plain(profile, &inflated)
                                      : complain("%s is empty", source->name);
    fclose(inflated.file);
    return ok;
}

struct bytes import_peek(int descriptor, void *head, unsigned size)
{
    gzFile file = lseek(descriptor, 0, SEEK_SET) == 0 ? gzdopen(descriptor, "rb") : NULL;
    const int got = file ? gzread(file, head, size) : 0;

    if (file)
        gzclose(file);
    else if (descriptor >= 0)
        close(descriptor);
    return (struct bytes){head, got > 0 ? (size_t)got : 0};
}
