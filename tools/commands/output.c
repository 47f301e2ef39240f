#include "commands/output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/input.h"
#include "base/message.h"
#include "base/text.h"
#include "format/chunk.h"

enum { LONGEST_STEM = 128 };

bool output_is_stdout(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool cannot_write(const char *path)
{
    return complain("cannot write %s: %s", path, file_error(errno));
}

static bool is_an_input(const char *path)
{
    return complain(
        "%s is an input of this command, and was not overwritten; name another file with -o", path);
}

static bool restrict_readers(int file)
{
    struct stat status;

    if (fstat(file, &status) != 0)
        return false;
    const mode_t mode = status.st_mode & input_widest_mode(status.st_gid);
    /* A file system that has no permissions refuses even the owner. */
    return !S_ISREG(status.st_mode) || mode == (status.st_mode & ACCESSPERMS) ||
           fchmod(file, mode) == 0 || status.st_uid == geteuid();
}

/* Closes the file. */
static bool fill(int file, const char *path, const struct output *output)
{
    const bool is_ready = restrict_readers(file) && (ftruncate(file, 0) == 0 || errno == EINVAL);
    FILE *out = is_ready ? fdopen(file, "w") : NULL;

    if (!out) {
        cannot_write(path);
        close(file);
        return false;
    }
    const bool is_written = output->write(out, output->subject), has_failed = ferror(out);
    return ((fclose(out) == 0 && !has_failed) || cannot_write(path)) && is_written;
}

/* Private from the start if need be: whoever had opened it could go on reading after a chmod. */
static int open_or_create(const char *path, int flags)
{
    return file_open(path, O_WRONLY | O_CREAT | flags, DEFFILEMODE & input_widest_mode(getegid()));
}

/* The old pack may be all that is left of its profiles, so only a complete one replaces it. */
static bool replace_whole(const struct path_walk *old, mode_t mode, const struct output *output)
{
    const struct phrase draft = phrase_of(".sampler-%d.part", getpid());
    const int file = openat(old->folder, draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (file < 0)
        return cannot_write(output->path);
    fchmod(file, mode & input_widest_mode(getegid()));
    const bool ok = fill(file, output->path, output) &&
                    (renameat(old->folder, draft.text, old->folder, old->name) == 0 ||
                     cannot_write(output->path));
    if (!ok)
        unlinkat(old->folder, draft.text, 0);
    return ok;
}

static bool write_in_place(const struct output *output)
{
    const int file = open_or_create(output->path, 0);

    return file < 0 ? cannot_write(output->path) : fill(file, output->path, output);
}

static bool write_named(const struct output *output)
{
    struct path_walk found;
    struct stat old;

    if (stat(output->path, &old) != 0 || !S_ISREG(old.st_mode))
        return write_in_place(output);
    if (file_find(&found, output->path, PATH_FOLLOW_LAST_LINK) != 0)
        return cannot_write(output->path);
    const enum input_kind kind = input_kind_of(&old);
    const bool ok = output->is_pack && !found.is_in_proc && (!kind || kind == INPUT_PACK)
                        ? replace_whole(&found, old.st_mode, output)
                    : kind ? is_an_input(output->path)
                           : write_in_place(output);
    close(found.folder);
    return ok;
}

static bool write_under_new_name(const struct output *output)
{
    const char *source = text_base_name(output->source);
    const size_t length = strlen(source) - (text_ends_with(source, ".prof") ? strlen(".prof") : 0);
    struct phrase name;
    struct stat taken;
    int file = -1;

    for (int number = 1; file < 0; number++) {
        name = phrase_of("%.*s%s%s", (int)MIN(length, LONGEST_STEM), source,
                         number > 1 ? phrase_of("-%d", number).text : "", output->suffix);
        if (lstat(name.text, &taken) != 0 && (file = open_or_create(name.text, O_EXCL)) < 0 &&
            errno != EEXIST)
            return cannot_write(name.text);
    }
    if (!fill(file, name.text, output)) {
        unlink(name.text);
        return false;
    }
    fputs("wrote ", stdout);
    text_print(stdout, name.text, ANY_WIDTH);
    putchar('\n');
    return true;
}

/* An empty file is one that the shell has just made for us. One with contents is some log. */
static bool write_to_stdout(const struct output *output)
{
    struct stat status;

    if (fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode)) {
        if (input_kind_of(&status))
            return is_an_input("stdout");
        if (status.st_size == 0)
            restrict_readers(STDOUT_FILENO);
    }
    return output->write(stdout, output->subject);
}

bool output_write(const struct output *output)
{
    if (!output_is_stdout(output->path))
        return write_named(output);
    const bool may_show = !output->suffix || (output->path && !output->is_pack);
    return may_show || !isatty(STDOUT_FILENO) ? write_to_stdout(output)
                                              : write_under_new_name(output);
}

static bool holds_profile(const char *path)
{
    char magic[CHUNK_MAGIC_BYTES];
    FILE *file = fopen(path, "re");
    const bool does = file && fread(magic, sizeof magic, 1, file) == 1 &&
                      memcmp(magic, CHUNK_MAGIC, sizeof magic) == 0;

    if (file)
        fclose(file);
    return does;
}

static bool leads_to(const char *path, const struct stat *file)
{
    struct stat named;

    return stat(path, &named) == 0 && named.st_dev == file->st_dev && named.st_ino == file->st_ino;
}

bool output_spares_command(const char *path, const char *program, const text_array *words)
{
    struct stat old;

    if (!path || stat(path, &old) != 0 || !S_ISREG(old.st_mode) || !old.st_size ||
        holds_profile(path))
        return true;
    bool is_input = leads_to(program, &old) || leads_to("/dev/stdin", &old);
    FOR_EACH (word, words)
        is_input = is_input || leads_to(*word, &old);
    return !is_input || is_an_input(path);
}

int output_finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    complain("cannot write the output: %s", strerror(errno));
    return EXIT_FAILURE;
}
