#include "import/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/message.h"
#include "base/pack_schema.h"
#include "base/text.h"
#include "format/chunk.h"
#include "import/import.h"
#include "import/pack.h"

/* Each may be followed by .gz. Those that keep more of a profile come first. */
static const char *const suffixes[] = {".prof",       PACK_SUFFIX, ".pb",       ".pprof",
                                       ".cpuprofile", ".folded",   ".collapsed"};

enum { NO_SUFFIX = 2 * LENGTH(suffixes) };

struct entry {
    const char *path;
    const char *stem; /* the path without its suffix */
    unsigned rank;    /* of its suffix, or NO_SUFFIX */
    struct timespec modified;
};

/* The first in rank of the files that differ only in their suffix. */
struct original {
    const char *stem;
    const struct entry *entry;
};

struct listing {
    ARRAY(struct entry) entries;
    TABLE(struct original) originals;
    struct text_pool stems;
};

static void rank_by_suffix(struct listing *listing, struct entry *entry)
{
    for (entry->rank = 0; entry->rank < NO_SUFFIX; entry->rank++) {
        const struct phrase suffix =
            phrase_of("%s%s", suffixes[entry->rank / 2], entry->rank % 2 ? ".gz" : "");
        if (text_ends_with(entry->path, suffix.text)) {
            const struct bytes stem = {entry->path, strlen(entry->path) - strlen(suffix.text)};
            entry->stem = pool_intern(&listing->stems, stem);
            return;
        }
    }
}

static bool list_files(struct listing *listing, const char *folder, struct arena *texts)
{
    const bool is_here = strcmp(folder, ".") == 0;
    struct dirent **names;
    const int count = scandir(folder, &names, NULL, versionsort);

    if (count < 0)
        return complain("cannot read the folder %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%s%s%s", is_here ? "" : folder,
                 is_here || text_ends_with(folder, "/") ? "" : "/", names[i]->d_name);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
            struct entry entry = {arena_copy(texts, path, strlen(path)),
                                  .modified = status.st_mtim};
            rank_by_suffix(listing, &entry);
            array_push(&listing->entries, entry);
        }
        free(names[i]);
    }
    free(names);
    return true;
}

static void listing_free(struct listing *listing)
{
    array_free(&listing->entries);
    table_free(&listing->originals);
    pool_free(&listing->stems);
}

static bool has_none(const char *folder)
{
    return complain("there is no profile (*.prof) in %s; `sampler record -- COMMAND` makes one",
                    strcmp(folder, ".") == 0 ? "this folder" : folder);
}

/* Any text could be folded stacks. These are plainly so: calls, then a count, on most lines. */
static bool looks_folded(char *text)
{
    int balance = 0;

    for (char *line; (line = strsep(&text, "\r\n"));) {
        const char *count = strrchr(line, ' '), *call = strchr(line, ';');
        if (!*line || *line == '#')
            continue;
        if (!count || !count[1] || count[strspn(count, " 0123456789.")])
            balance--;
        else if (call && call[1] != ' ')
            balance += 2;
    }
    return balance > 0;
}

static bool looks_like_profile(const char *path)
{
    char *start = allocate(IMPORT_HEAD_BYTES + 1, 1);
    const struct bytes head =
        import_peek(open(path, O_RDONLY | O_CLOEXEC), start, IMPORT_HEAD_BYTES);
    const bool is_like =
        head.size > 0 && (text_starts_with(start, CHUNK_MAGIC) || pack_recognises(head) ||
                          pprof_importer.recognises(head) ||
                          perf_script_importer.recognises(head) || looks_folded(start));

    free(start);
    return is_like;
}

static void find_originals(struct listing *listing)
{
    FOR_EACH (entry, &listing->entries) {
        const struct original key = {entry->stem, entry};
        if (entry->rank == NO_SUFFIX)
            continue;
        const uint32_t id = table_intern(&listing->originals, &key, stem);
        if (entry->rank < listing->originals.items[id].entry->rank)
            listing->originals.items[id].entry = entry;
    }
}

/* Why a file that looks like a profile is not one of the folder's, or nothing. */
static void judge(const struct listing *listing, const struct entry *entry, char *reason,
                  size_t size)
{
    const struct original key = {.stem = entry->stem};
    const uint32_t id = table_find(&listing->originals, &key, stem);

    *reason = '\0';
    if (id == NOT_FOUND && listing->originals.count > 0)
        snprintf(reason, size,
                 "%s looks like a profile, but is not named like one, and was left out; rename it, "
                 "or give it as an operand",
                 entry->path);
    else if (id != NOT_FOUND && listing->originals.items[id].entry != entry)
        snprintf(reason, size, "%s was left out, as it is named like a copy of %s", entry->path,
                 listing->originals.items[id].entry->path);
}

bool folder_find_profiles(const char *folder, text_array *profiles, text_array *warnings,
                          struct arena *texts)
{
    struct listing listing = {0};
    const bool is_listed = list_files(&listing, folder, texts);
    char reason[3 * PATH_MAX];

    find_originals(&listing);
    FOR_EACH (entry, &listing.entries) {
        if (entry->rank == NO_SUFFIX && !looks_like_profile(entry->path))
            continue;
        judge(&listing, entry, reason, sizeof reason);
        if (*reason)
            array_push(warnings, arena_copy(texts, reason, strlen(reason)));
        else
            array_push(profiles, entry->path);
    }
    listing_free(&listing);
    return is_listed && (profiles->count > 0 || has_none(folder));
}

static bool is_run(const char *path)
{
    return fnmatch(RUN_FILE_PATTERN(ANY_RUN), text_base_name(path), FNM_EXTMATCH) == 0;
}

void folder_keep_series(text_array *profiles, text_array *warnings, struct arena *texts)
{
    char reason[2 * PATH_MAX];
    bool has_series = false;
    size_t kept = 0;

    FOR_EACH (path, profiles)
        has_series |= is_run(*path);
    FOR_EACH (path, profiles) {
        snprintf(reason, sizeof reason, "%s was left out, as it is not a run of the series there",
                 *path);
        if (has_series && !is_run(*path))
            array_push(warnings, arena_copy(texts, reason, strlen(reason)));
        else
            profiles->items[kept++] = *path;
    }
    profiles->count = kept;
}

const char *folder_find_newest(struct arena *texts)
{
    struct listing listing = {0};
    const bool is_listed = list_files(&listing, ".", texts);
    struct entry newest = {0};

    FOR_EACH (entry, &listing.entries) {
        if (entry->rank == 0 && (entry->modified.tv_sec != newest.modified.tv_sec
                                     ? entry->modified.tv_sec > newest.modified.tv_sec
                                     : entry->modified.tv_nsec >= newest.modified.tv_nsec))
            newest = *entry;
    }
    listing_free(&listing);
    if (is_listed && !newest.path)
        has_none(".");
    return newest.path;
}
