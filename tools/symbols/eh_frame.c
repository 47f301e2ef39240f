#include "symbols/eh_frame.h"

static struct segment segment_at(Elf *elf, uint64_t address)
{
    GElf_Phdr header;

    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_LOAD && address - header.p_vaddr < header.p_filesz) {
            const struct cursor bytes = elf_bytes_at(elf, header.p_vaddr);
            return (struct segment){header.p_vaddr, bytes.at, bytes.left};
        }
    }
    return (struct segment){0};
}

struct eh_frame eh_frame_of(Elf *elf)
{
    GElf_Phdr header;

    for (int i = 0; elf && gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_GNU_EH_FRAME)
            return (struct eh_frame){
                elf, eh_frame_index_at(segment_at(elf, header.p_vaddr), header.p_vaddr)};
    }
    return (struct eh_frame){0};
}

struct extent eh_frame_up_to(const struct eh_frame *frames, uint64_t address)
{
    uintptr_t entry = eh_frame_find(frames->index, address);
    struct fde fde;

    return entry && eh_frame_read(segment_at(frames->elf, entry), &entry, &fde) == EH_FRAME_FDE
               ? (struct extent){fde.start, fde.size}
               : (struct extent){0};
}
