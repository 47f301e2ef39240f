#include "views/source_file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

enum { TAB_COLUMNS = 4, LONGEST_LINE = 1024, LARGEST_FILE = 256 << 20 };

static void read_lines(struct source_file *source, FILE *file)
{
    char line[LONGEST_LINE + TAB_COLUMNS];
    size_t length = 0;

    for (int byte = 0; byte != EOF;) {
        byte = getc_unlocked(file);
        if (byte == '\n' || (byte == EOF && length > 0)) {
            const char *copy = arena_copy(&source->texts, line, length);
            array_push(&source->lines, copy);
            length = 0;
        } else if (byte != '\r' && length < LONGEST_LINE) {
            do
                line[length++] = (char)(byte == '\t' ? ' ' : byte);
            while (byte == '\t' && length % TAB_COLUMNS != 0);
        }
    }
}

/* The root is the working folder of services and containers, and is no one's choice of bounds. */
static bool lies_under(const char *real_path, const char *folder)
{
    char real[PATH_MAX];

    return realpath(folder, real) && text_starts_with(real_path, real) &&
           (real_path[strlen(real)] == '/' || (!real[1] && *folder == '/'));
}

static bool is_within(const char *real_path, const text_array *bounds)
{
    FOR_EACH (folder, bounds) {
        if (lies_under(real_path, *folder))
            return true;
    }
    return lies_under(real_path, ".");
}

/* `bounds` may be NULL. */
static bool read_path(struct source_file *source, const char *path, const text_array *bounds)
{
    char real[PATH_MAX];
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE ||
        !realpath(path, real))
        return false;
    source->was_withheld = bounds && !is_within(real, bounds);
    FILE *file = source->was_withheld ? NULL : fopen(real, "re");
    if (!file)
        return false;
    source->path = arena_copy(&source->texts, real, strlen(real));
    source->modified_s = (uint64_t)status.st_mtime;
    read_lines(source, file);
    fclose(file);
    return true;
}

static bool find(struct source_file *source, const char *path, const text_array *folders,
                 const text_array *bounds)
{
    char joined[2 * PATH_MAX];

    *source = (struct source_file){0};
    for (const char *end = path; *end; end = strchrnul(end + 1, '/')) {
        FOR_EACH (folder, folders) {
            snprintf(joined, sizeof joined, "%s/%s", *folder, end);
            if (read_path(source, joined, bounds))
                return true;
        }
    }
    return read_path(source, path, bounds);
}

bool source_file_read(struct source_file *source, const char *path, const text_array *folders)
{
    return find(source, path, folders, NULL);
}

bool source_file_read_to_share(struct source_file *source, const struct profile *profile,
                               const char *path, const text_array *folders)
{
    const struct known_source named = {path};
    const bool is_known = table_find(&profile->known_sources, &named, path) != NOT_FOUND;

    return find(source, path, folders, is_known ? NULL : folders);
}

void source_file_free(struct source_file *source)
{
    array_free(&source->lines);
    arena_free(&source->texts);
}
