#include "outside/copy.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/memory.h"
#include "signal/unwind/module_notes.h"

/* Far from where a kernel puts anything, so that an address of the other process's is not taken for
 * one in a copy. */
static uintptr_t next_place = UINT64_C(0x200000000000);

#define LARGEST_BINARY (UINT64_C(1) << 38)

enum { PRIVATE_ZEROS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (size_t)getpagesize();
}

static const Elf64_Phdr *past_segments(const struct module *module)
{
    return module->segments + module->segment_count;
}

/* A file can be written over once its process has ended, while samples are still to be walked. */
static void read_zeros_instead(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code != BUS_ADRERR || mmap((void *)page_of((uintptr_t)info->si_addr), 1, PROT_READ,
                                            PRIVATE_ZEROS | MAP_FIXED, -1, 0) == MAP_FAILED)
        signal(number, SIG_DFL);
}

static void survive_truncation(void)
{
    sigset_t fault;

    sigaction(SIGBUS,
              &(struct sigaction){.sa_sigaction = read_zeros_instead, .sa_flags = SA_SIGINFO},
              NULL);
    sigemptyset(&fault);
    sigaddset(&fault, SIGBUS);
    sigprocmask(SIG_UNBLOCK, &fault, NULL);
}

static bool read_headers(struct binary_copy *copy, int descriptor)
{
    Elf64_Ehdr header;
    struct stat file;

    if (fstat(descriptor, &file) != 0 ||
        pread(descriptor, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_machine != ELF_MACHINE)
        return false;

    Elf64_Phdr *segments = allocate(header.e_phnum, sizeof *segments);
    const size_t size = header.e_phnum * sizeof *segments;
    copy->entry = header.e_entry;
    copy->module.segments = segments;
    copy->module.segment_count = header.e_phnum;
    if (pread(descriptor, segments, size, (off_t)header.e_phoff) != (ssize_t)size)
        return false;
    /* The search for unwind data reads all that a segment claims to have in the file. */
    for (Elf64_Phdr *it = segments; it < past_segments(&copy->module); it++) {
        const uint64_t file_size = (uint64_t)file.st_size;
        it->p_filesz = MIN(it->p_filesz, file_size - MIN(it->p_offset, file_size));
    }
    return true;
}

static bool reserve(struct module *module)
{
    uint64_t low = UINT64_MAX, high = 0;

    for (const Elf64_Phdr *it = module->segments; it < past_segments(module); it++) {
        if (it->p_type != PT_LOAD)
            continue;
        if (it->p_filesz > it->p_memsz || it->p_vaddr + it->p_memsz < it->p_vaddr)
            return false;
        low = MIN(low, page_of(it->p_vaddr));
        high = MAX(high, it->p_vaddr + it->p_memsz);
    }
    void *memory = low < high && high - low < LARGEST_BINARY
                       ? mmap((void *)next_place, high - low, PROT_READ, PRIVATE_ZEROS, -1, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED)
        return false;
    module->start = (uintptr_t)memory;
    module->end = module->start + (high - low);
    module->bias = module->start - low;
    next_place += page_of(high - low) + 2 * (size_t)getpagesize();
    return true;
}

static bool map_segments(struct module *module, int descriptor)
{
    for (const Elf64_Phdr *it = module->segments; it < past_segments(module); it++) {
        const uintptr_t start = module->bias + it->p_vaddr;
        if (it->p_type == PT_GNU_EH_FRAME && module_segment_at(module, start).size)
            module->unwind_index = (const uint8_t *)start;
        if (it->p_type == PT_LOAD && it->p_filesz > 0 &&
            mmap((void *)page_of(start), start - page_of(start) + it->p_filesz, PROT_READ,
                 MAP_PRIVATE | MAP_FIXED, descriptor, (off_t)page_of(it->p_offset)) == MAP_FAILED)
            return false;
    }
    return true;
}

struct binary_copy *copy_load(int descriptor, uint32_t id)
{
    struct binary_copy *copy = allocate(1, sizeof *copy);
    struct module *module = &copy->module;

    survive_truncation();
    if (!read_headers(copy, descriptor) || !reserve(module) || !map_segments(module, descriptor)) {
        copy_free(copy);
        return NULL;
    }
    module->id = id;
    module->is_go = module_is_go(module);
    return copy;
}

uintptr_t copy_find_code(const struct binary_copy *copy, uint64_t offset, uint64_t size)
{
    for (const Elf64_Phdr *it = copy->module.segments; it < past_segments(&copy->module); it++) {
        if (it->p_type == PT_LOAD && it->p_flags & PF_X && it->p_offset < offset + size &&
            offset < it->p_offset + it->p_filesz)
            return copy->module.bias + it->p_vaddr - it->p_offset + offset;
    }
    return 0;
}

void copy_free(struct binary_copy *copy)
{
    if (!copy)
        return;
    if (copy->module.start)
        munmap((void *)copy->module.start, copy->module.end - copy->module.start);
    free((void *)copy->module.segments);
    free(copy);
}
