#include "symbols/objdump.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"

static const struct processor {
    GElf_Half machine;
    const char *name;    /* objdump's */
    const char *program; /* the objdump that knows it on any machine */
    const char *package;
} processors[] = {
    {EM_X86_64, "i386:x86-64", "x86_64-linux-gnu-objdump", "binutils-x86-64-linux-gnu"},
    {EM_AARCH64, "aarch64", "aarch64-linux-gnu-objdump", "binutils-aarch64-linux-gnu"},
};

/* With x86's prefixes and hints. */
static const char branch[] =
    "*(+([a-z0-9.A-Z]) )"
    "@(j+([a-z])?(,p?)|call?(q)|loop*([a-z])|b|bl|b?(c).+([a-z])|[ct]b?(n)z) *";

enum { LONGEST_INSTRUCTION = 200 };

static void trim_end(char *text)
{
    for (size_t size = strlen(text); size > 0 && strchr(" \n", text[size - 1]); size--)
        text[size - 1] = '\0';
}

bool objdump_parse(char *text, struct objdump_line *line)
{
    char *end;

    *line = (struct objdump_line){.address = strtoull(text, &end, 16)};
    if (end == text || !text_starts_with(end, ":\t") || strlen(end) > LONGEST_INSTRUCTION)
        return false;
    line->text = text = end + 2;
    for (char *tab; (tab = strchr(text, '\t'));)
        *tab = ' ';
    if (strstr(text, " //"))
        *strstr(text, " //") = '\0';
    trim_end(text);

    char *operand = strrchr(text, ' ');
    if (operand && text_starts_with(operand, " 0x") && fnmatch(branch, text, FNM_EXTMATCH) == 0) {
        const uint64_t target = strtoull(operand, &end, 16);
        if (!*end && target) {
            line->target = target;
            operand[1] = '\0';
        }
    }
    return true;
}

/* Gives an error number. */
static int run_program(const char *program, const struct processor *processor, uint64_t start,
                       int code, int listing)
{
    const struct phrase origin = phrase_of("--adjust-vma=0x%" PRIx64, start);
    const char *const words[] = {program,     "-Dzw",       "--no-show-raw-insn",
                                 "-bbinary",  "-m",         processor->name,
                                 origin.text, "/dev/stdin", NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, code, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, listing, STDOUT_FILENO);
    const int error = posix_spawnp(&child, program, &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!error)
        waitpid(child, NULL, 0);
    return error;
}

static void read_listing(FILE *listing, objdump_lines *lines, struct arena *texts)
{
    struct objdump_line line;
    char *text = NULL;
    size_t room = 0;

    rewind(listing);
    while (getline(&text, &room, listing) > 0) {
        if (!objdump_parse(text, &line))
            continue;
        line.text = arena_copy(texts, line.text, strlen(line.text));
        array_push(lines, line);
    }
    free(text);
}

static bool disassemble(const struct processor *processor, uint64_t start, struct bytes bytes,
                        objdump_lines *lines, struct arena *texts)
{
    const int code = memfd_create("code", MFD_CLOEXEC);
    FILE *listing = fdopen(memfd_create("listing", MFD_CLOEXEC), "r");
    int error = listing && write(code, bytes.data, bytes.size) == (ssize_t)bytes.size
                    ? run_program(processor->program, processor, start, code, fileno(listing))
                    : errno;

    if (error == ENOENT)
        error = run_program("objdump", processor, start, code, fileno(listing));
    if (listing) {
        read_listing(listing, lines, texts);
        fclose(listing);
    }
    close(code);
    return lines->count > 0 ||
           complain("--asm needs GNU objdump for %s (%s): install binutils or, on another "
                    "processor, %s",
                    processor->name, error ? strerror(error) : "this one gave no instructions",
                    processor->package);
}

bool objdump_run(Elf *elf, uint64_t start, uint64_t size, objdump_lines *lines, struct arena *texts)
{
    const struct cursor code = elf_bytes_at(elf, start);
    GElf_Ehdr header = {0};

    gelf_getehdr(elf, &header);
    if (code.left == 0)
        return complain("the binary has no code at 0x%" PRIx64, start);
    for (size_t i = 0; i < LENGTH(processors); i++) {
        if (processors[i].machine == header.e_machine)
            return disassemble(&processors[i], start, (struct bytes){code.at, MIN(size, code.left)},
                               lines, texts);
    }
    return complain("--asm knows only x86-64 and aarch64");
}
