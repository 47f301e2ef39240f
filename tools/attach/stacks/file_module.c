#include "attach/stacks/file_module.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/memory.h"
#include "signal/unwind/modules/module_notes.h"

/* A file can be written over once its process has ended, while samples are still to be walked. */
static void read_zeros_instead(int number, siginfo_t *info, void *context)
{
    const uintptr_t page = (uintptr_t)info->si_addr & -(uintptr_t)getpagesize();

    (void)context;
    if (info->si_code != BUS_ADRERR ||
        mmap((void *)page, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
            MAP_FAILED)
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

struct file_module *file_module_new(struct bytes file, uint32_t id)
{
    struct cursor cursor = cursor_over(file);
    Elf64_Ehdr header;

    survive_truncation();
    if (file.size < sizeof header)
        return NULL;
    memcpy(&header, file.data, sizeof header);
    cursor_take(&cursor, header.e_phoff);
    const struct bytes headers = cursor_take(&cursor, header.e_phnum * sizeof(Elf64_Phdr));
    if (cursor.failed || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != ELF_MACHINE)
        return NULL;

    struct file_module *made = allocate(1, sizeof *made + headers.size);
    Elf64_Phdr *segments = memcpy(made + 1, headers.data, headers.size);
    *made = (struct file_module){
        {.file = file.data, .segments = segments, .segment_count = header.e_phnum, .id = id},
        header.e_entry};
    for (Elf64_Phdr *it = segments; it < segments + header.e_phnum; it++) {
        it->p_offset = MIN(it->p_offset, file.size);
        it->p_filesz = MIN(it->p_filesz, file.size - it->p_offset);
        if (it->p_type == PT_GNU_EH_FRAME)
            made->module.unwind_index = it->p_vaddr;
    }
    made->module.is_go = module_is_go(&made->module);
    return made;
}

bool file_module_find_code(const struct file_module *file, uint64_t offset, uint64_t size,
                           uint64_t *address)
{
    for (uint32_t i = 0; i < file->module.segment_count; i++) {
        const Elf64_Phdr *it = &file->module.segments[i];
        *address = it->p_vaddr - it->p_offset + offset;
        if (it->p_type == PT_LOAD && it->p_flags & PF_X && it->p_offset < offset + size &&
            offset < it->p_offset + it->p_filesz)
            return true;
    }
    return false;
}
