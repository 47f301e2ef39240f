/* Go's table. The smallest Go program is too large to mutate, so the input is just the data of one:
 * a moduledata, and the tables that it points to. */
#include "symbols/elf/go_table.h"

#include "format/sink.h"
#include "fuzz/support/exercise.h"

enum { DATA_ADDRESS = 0x1000, CODE_BYTES = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_version = EV_CURRENT,
        .e_phoff = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = 1};
    const Elf64_Phdr segment = {.p_type = PT_LOAD,
                                .p_flags = PF_W,
                                .p_offset = sizeof header + sizeof segment,
                                .p_vaddr = DATA_ADDRESS,
                                .p_filesz = size};
    struct sink image = sink_over(allocate(segment.p_offset + size, 1), segment.p_offset + size);
    struct go_frame frames[MAX_GO_FRAMES];

    sink_bytes(&image, (struct bytes){&header, sizeof header});
    sink_bytes(&image, (struct bytes){&segment, sizeof segment});
    sink_bytes(&image, (struct bytes){data, size});
    elf_version(EV_CURRENT);
    struct dynamic dynamic = dynamic_of(elf_memory((char *)image.data, image.size));
    const struct go_table table = go_table_of(&dynamic);
    for (uint64_t offset = 0; offset < CODE_BYTES; offset++) {
        for (size_t i = go_table_find(&table, table.text + offset, frames); i-- > 0;)
            printf("%s %s:%u\n", frames[i].function, frames[i].file, frames[i].line);
    }
    elf_end(dynamic.elf);
    dynamic_free(&dynamic);
    free(image.data);
    return 0;
}
