#include "launch/program.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/text.h"

static void search_path(const char *command, char found[PATH_MAX])
{
    const char *folders = getenv("PATH");
    struct stat status;

    snprintf(found, PATH_MAX, "%s", command);
    if (strchr(command, '/'))
        return;
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        const int length = (int)strcspn(folders, ":");
        if (snprintf(found, PATH_MAX, "%.*s%s%s", length, folders, length ? "/" : "", command) <
                PATH_MAX &&
            access(found, X_OK) == 0 && stat(found, &status) == 0 && S_ISREG(status.st_mode))
            return;
        folders += length;
        if (!*folders)
            break;
    }
    found[0] = '\0';
}

/* Opening anything else, such as a FIFO, could wait for ever. */
static FILE *open_regular_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
}

struct program program_find(const char *command)
{
    struct program program = {0};
    char line[256], words[2][sizeof line];

    search_path(command, program.path);
    FILE *file = open_regular_file(program.path);
    if (!file)
        return program;
    const int count =
        fgets(line, sizeof line, file) ? sscanf(line, "#!%255s %255s", words[0], words[1]) : 0;
    if (count > 0) {
        const int named = count > 1 && strcmp(text_base_name(words[0]), "env") == 0;
        search_path(words[named], program.interpreter);
    }
    fclose(file);
    return program;
}

/* What a file needs in order to run. A file that is not ELF, or is broken, is left to exec. */
enum loader { LOADER_USUAL, LOADER_NONE, LOADER_MUSL, LOADER_FOREIGN };

static bool is_musl_loader(const char *path)
{
    return text_starts_with(text_base_name(path), "ld-musl-");
}

static enum loader loader_named_at(FILE *file, off_t offset)
{
    char path[PATH_MAX];

    return fseeko(file, offset, SEEK_SET) == 0 && fgets(path, sizeof path, file) &&
                   is_musl_loader(path)
               ? LOADER_MUSL
               : LOADER_USUAL;
}

static enum loader loader_in_contents(FILE *file)
{
    extern const Elf64_Ehdr __ehdr_start; /* this program's own */
    Elf64_Ehdr header;
    Elf64_Phdr segment;

    if (fread(&header, sizeof header, 1, file) != 1 || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return LOADER_USUAL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != __ehdr_start.e_machine)
        return LOADER_FOREIGN;
    if (fseeko(file, (off_t)header.e_phoff, SEEK_SET) != 0)
        return LOADER_USUAL;
    for (int i = 0; i < header.e_phnum && fread(&segment, sizeof segment, 1, file) == 1; i++) {
        if (segment.p_type == PT_INTERP)
            return loader_named_at(file, (off_t)segment.p_offset);
    }
    return LOADER_NONE;
}

static enum loader loader_of(const char *path)
{
    /* A loader can be run as a command. */
    if (text_starts_with(text_base_name(path), "ld-linux"))
        return LOADER_USUAL;
    if (is_musl_loader(path))
        return LOADER_MUSL;

    FILE *file = open_regular_file(path);
    if (!file)
        return LOADER_USUAL;
    const enum loader loader = loader_in_contents(file);
    fclose(file);
    return loader;
}

const char *program_obstacle(const char *path)
{
    static const char *const obstacles[] = {
        [LOADER_NONE] = "is statically linked",
        [LOADER_MUSL] = "is linked with musl",
        [LOADER_FOREIGN] = "is built for another architecture",
    };
    struct stat status;

    if (stat(path, &status) != 0)
        return NULL;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        return "is setuid";
    if (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid())
        return "is setgid";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return obstacles[loader_of(path)];
}

bool program_lacks_our_loader(const char *path)
{
    return loader_of(path) == LOADER_NONE || loader_of(path) == LOADER_MUSL;
}

bool program_uses_musl(const char *path)
{
    return loader_of(path) == LOADER_MUSL;
}
