#include "views/source_file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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

static bool read_path(struct source_file *source, const char *path)
{
    struct stat status;
    const bool is_text_like =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LARGEST_FILE;
    FILE *file = is_text_like ? fopen(path, "re") : NULL;

    if (!file)
        return false;
    source->modified_s = (uint64_t)status.st_mtime;
    read_lines(source, file);
    fclose(file);
    return true;
}

bool source_file_read(struct source_file *source, const char *path, const text_array *folders)
{
    char joined[2 * PATH_MAX];

    *source = (struct source_file){0};
    for (const char *end = path; *end; end = strchrnul(end + 1, '/')) {
        FOR_EACH (folder, folders) {
            snprintf(joined, sizeof joined, "%s/%s", *folder, end);
            if (read_path(source, joined))
                return true;
        }
    }
    return read_path(source, path);
}

void source_file_free(struct source_file *source)
{
    array_free(&source->lines);
    arena_free(&source->texts);
}
