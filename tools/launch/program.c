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
    char line[256], words[3][sizeof line];

    search_path(command, program.path);
    FILE *file = open_regular_file(program.path);
    if (!file)
        return program;
    const int count = fgets(line, sizeof line, file)
                          ? sscanf(line, "#!%255s %255s %255s", words[0], words[1], words[2])
                          : 0;
    if (count > 0) {
        const int named = count > 1 && strcmp(text_base_name(words[0]), "env") == 0;
        search_path(words[named], program.interpreter);
        program.interpreter_has_arguments = count > named + 1;
    }
    fclose(file);
    return program;
}

static const char *obstacle_in_contents(FILE *file)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;

    if (fread(&header, sizeof header, 1, file) != 1 || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return "is not an x86-64 program";
    if (fseeko(file, (off_t)header.e_phoff, SEEK_SET) != 0)
        return NULL;
    for (int i = 0; i < header.e_phnum && fread(&segment, sizeof segment, 1, file) == 1; i++) {
        if (segment.p_type == PT_INTERP)
            return NULL;
    }
    return "is statically linked";
}

const char *program_obstacle(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || text_starts_with(text_base_name(path), "ld-linux"))
        return NULL;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        return "is setuid";
    if (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid())
        return "is setgid";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";

    FILE *file = open_regular_file(path);
    if (!file)
        return NULL;
    const char *obstacle = obstacle_in_contents(file);
    fclose(file);
    return obstacle;
}
