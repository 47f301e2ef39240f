#include "lifecycle/musl.h"

#include <elf.h>
#include <limits.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "lifecycle/environment.h"
#include "signal/base/descriptor.h"
#include "signal/base/memory.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"

#define LOADER "/lib/ld-musl-" /* and the processor's name */

/* The kernel reads this much of a script's first line. */
enum { LINE_BYTES = 256 };

struct inquiry {
    struct executable executable;
    bool uses_musl;
};

/* Without its loader no such program runs, which spares most machines all that follows. */
static bool musl_is_installed(void)
{
    char buffer[64];
    struct sink path = TEXT_IN(buffer);
    const char *platform = (const char *)getauxval(AT_PLATFORM);

    text_add(&path, LOADER);
    text_add(&path, platform ? platform : "");
    text_add(&path, ".so.1");
    return sys(faccessat, AT_FDCWD, text_finish(&path), F_OK) == 0;
}

/* Opening anything else, such as a FIFO or a device, could wait or have an effect. */
static bool is_runnable(int folder, const char *path)
{
    struct stat status = {0};

    return sys(newfstatat, folder, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
           sys(faccessat, folder, path, X_OK) == 0;
}

static long open_program(int folder, const char *path)
{
    return is_runnable(folder, path) ? sys(openat, folder, path, O_RDONLY | O_CLOEXEC) : -1;
}

static bool names_musl_loader(long file)
{
    Elf64_Ehdr header = {0};
    Elf64_Phdr segment = {0};
    char loader[sizeof LOADER - 1] = "";

    sys(pread64, file, &header, sizeof header, 0);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof segment)
        return false;
    for (size_t i = 0; i < header.e_phnum && segment.p_type != PT_INTERP; i++)
        sys(pread64, file, &segment, sizeof segment, header.e_phoff + i * sizeof segment);
    if (segment.p_type == PT_INTERP)
        sys(pread64, file, loader, sizeof loader, segment.p_offset);
    return memcmp(loader, LOADER, sizeof loader) == 0;
}

static long open_interpreter(long script)
{
    char line[LINE_BYTES] = "", *path = line + 2;

    sys(pread64, script, line, sizeof line - 1, 0);
    if (memcmp(line, "#!", 2) != 0)
        return -1;
    while (*path == ' ' || *path == '\t')
        path++;
    char *end = path;
    while ((unsigned char)*end > ' ')
        end++;
    *end = '\0';
    return open_program(AT_FDCWD, path);
}

/* On a small stack, where a sanitizer's string functions must not be called. */
static void inquire(void *argument)
{
    struct inquiry *inquiry = argument;
    const struct executable *executable = &inquiry->executable;
    const long opened = open_program(executable->folder, executable->path);
    const long file = *executable->path ? opened : executable->folder;
    const long interpreter = open_interpreter(file);

    inquiry->uses_musl = names_musl_loader(interpreter >= 0 ? interpreter : file);
    if (interpreter >= 0)
        sys(close, interpreter);
    if (opened >= 0)
        sys(close, opened);
}

static bool uses_musl(struct executable executable)
{
    struct inquiry inquiry = {executable, false};
    const uint64_t mask = sys_block_signals();

    descriptor_run_surely(executable.folder < 0 ? -1 : executable.folder, inquire, &inquiry);
    sys_restore_signals(mask);
    return inquiry.uses_musl;
}

static NOT_INLINED bool first_on_path_uses_musl(const char *name)
{
    const char *folders = environment_get("PATH");
    char buffer[PATH_MAX];

    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        const size_t length = strcspn(folders, ":");
        struct sink path = TEXT_IN(buffer);
        sink_bytes(&path, (struct bytes){folders, length});
        text_add(&path, length ? "/" : "");
        text_add(&path, name);
        if (is_runnable(AT_FDCWD, text_finish(&path)))
            return uses_musl((struct executable){AT_FDCWD, buffer, false});
        folders += length;
        if (!*folders)
            return false;
    }
}

bool musl_would_run(struct executable executable)
{
    if (!musl_is_installed() || !memory_is_readable((uintptr_t)executable.path))
        return false;
    return executable.is_on_path && !strchr(executable.path, '/')
               ? first_on_path_uses_musl(executable.path)
               : uses_musl(executable);
}
