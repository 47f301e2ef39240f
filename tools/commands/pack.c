#include "export/pack.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "base/pack_schema.h"
#include "base/text.h"
#include "commands/options.h"
#include "commands/output.h"
#include "import/inputs.h"
#include "symbols/symbols.h"

/* There are no filters: a pack holds everything, and takes them when it is read. */
static const struct option options[] = {
    {"output", 'o', "FILE", "write here, not to stdout (on a terminal: NAME.pack)"},
    {"symbols", 0, "DIR", "also look here for binaries and debug files"},
    {"debuginfod", 0, NULL, "download debug files from $DEBUGINFOD_URLS"},
    {0},
};

struct packing {
    struct symbol_options symbols;
    struct inputs inputs;
    struct profile profile;
    struct location *as_read;
};

static bool find_names(struct packing *packing, const text_array *operands)
{
    struct profile *profile = &packing->profile;

    if (!inputs_find(&packing->inputs, operands->items, operands->count) ||
        !inputs_hold(&packing->inputs) || !inputs_read(&packing->inputs, profile))
        return false;
    packing->as_read = allocate(profile->locations.count, sizeof *packing->as_read);
    memcpy(packing->as_read, profile->locations.items,
           profile->locations.count * sizeof *packing->as_read);
    symbols_resolve(profile, &packing->symbols);
    progress_clear();
    FOR_EACH (warning, &profile->warnings)
        complain("%s", warning->text);
    return true;
}

/* Closes `out`. */
static bool write_to(FILE *out, const char *path, const struct packing *packing)
{
    if (!out)
        return false;
    FOR_EACH (input, &packing->inputs.files) {
        if (input->contents.size > 0)
            pack_write_profile(out, input->path, input->contents);
    }
    const bool is_written = pack_write_names(out, &packing->profile, packing->as_read);
    return output_close(out, path) && is_written;
}

static bool replace(const struct path_walk *old, mode_t mode, const char *path,
                    const struct packing *packing)
{
    const struct phrase draft = phrase_of(".sampler-%d.part", getpid());
    const int file = openat(old->folder, draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (file < 0)
        return complain("cannot write %s: %s", path, strerror(errno));
    fchmod(file, mode);
    const bool ok = write_to(fdopen(file, "w"), path, packing) &&
                    (renameat(old->folder, draft.text, old->folder, old->name) == 0 ||
                     complain("cannot write %s: %s", path, strerror(errno)));
    if (!ok)
        unlinkat(old->folder, draft.text, 0);
    return ok;
}

/* A file that is there may be one of the inputs, so it is replaced only by a whole pack. */
static bool write_safely(const char *path, const struct packing *packing)
{
    struct path_walk found;
    struct stat old;

    if (output_is_stdout(path) || file_find(&found, path, PATH_FOLLOW_LAST_LINK) != 0)
        return write_to(output_open(path), path, packing);
    const bool is_file =
        fstatat(found.folder, found.name, &old, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(old.st_mode);
    const bool ok = is_file ? replace(&found, old.st_mode & ACCESSPERMS, path, packing)
                            : write_to(output_open(path), path, packing);
    close(found.folder);
    return ok;
}

static bool write_for_terminal(const struct packing *packing)
{
    const char *source = text_base_name(packing->profile.source);
    const size_t length = strlen(source) - (text_ends_with(source, ".prof") ? strlen(".prof") : 0);
    char name[NAME_MAX + sizeof PACK_SUFFIX];

    snprintf(name, sizeof name, "%.*s" PACK_SUFFIX, (int)MIN(length, NAME_MAX), source);
    if (!write_safely(name, packing))
        return false;
    fputs("wrote ", stdout);
    text_print(stdout, name, ANY_WIDTH);
    putchar('\n');
    return true;
}

static int pack(struct packing *packing, const struct arguments *arguments)
{
    const char *path = option_value(arguments, "output");

    FOR_EACH (folder, &packing->symbols.folders) {
        if (access(*folder, R_OK) != 0) {
            complain("--symbols %s: %s", *folder, strerror(errno));
            return STATUS_WRONG_USAGE;
        }
    }
    if (!find_names(packing, &arguments->operands))
        return STATUS_FAILED;
    const bool is_for_terminal = output_is_stdout(path) && isatty(STDOUT_FILENO);
    return (is_for_terminal ? write_for_terminal(packing) : write_safely(path, packing))
               ? STATUS_DONE
               : STATUS_FAILED;
}

static int run(const struct arguments *arguments)
{
    struct packing packing = {.symbols = {option_values(arguments, "symbols"),
                                          option_value(arguments, "debuginfod") != NULL}};

    profile_init(&packing.profile);
    const int status = pack(&packing, arguments);
    free(packing.as_read);
    profile_free(&packing.profile);
    inputs_free(&packing.inputs);
    array_free(&packing.symbols.folders);
    return status;
}

const struct command pack_command = {
    .name = "pack",
    .operands = "[PROFILE...]",
    .summary = "Write one profile that carries its names",
    .options = options,
    .run = run,
};
