#include "format/checksum.h"

#include <elf.h>
#include <stdbool.h>
#include <zlib.h>

/* The library reads in its handler, so a long range is only sampled. */
enum { WHOLE_BYTES = 4 << 20, SAMPLED_BLOCKS = 128 };

struct checksum {
    struct checksum_reader *reader;
    uLong crc;
    uint64_t bytes_read;
    bool has_failed;
};

static void add_range(struct checksum *sum, uint64_t offset, uint64_t size, bool may_sample)
{
    struct checksum_reader *const reader = sum->reader;
    const bool is_sampled = may_sample && size > WHOLE_BYTES;
    const uint64_t step =
        CHECKSUM_BLOCK_BYTES * (is_sampled ? size / CHECKSUM_BLOCK_BYTES / SAMPLED_BLOCKS : 1);

    if (offset > reader->file_size || size > reader->file_size - offset)
        return;
    for (uint64_t done = 0; done < size && !sum->has_failed; done += step) {
        const size_t wanted =
            size - done < sizeof reader->block ? size - done : sizeof reader->block;
        sum->has_failed = reader->pread(reader->file, reader->block, wanted,
                                        (off_t)(offset + done)) != (ssize_t)wanted;
        sum->crc = crc32(sum->crc, reader->block, (uInt)wanted);
        sum->bytes_read += wanted;
    }
}

static bool holds_symbols(const Elf64_Shdr *section)
{
    return section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM;
}

/* Sections may overlap, so it stops once it has read as much as the file has. */
static void add_sections(struct checksum *sum, const Elf64_Ehdr *header)
{
    const struct checksum_reader *const reader = sum->reader;
    Elf64_Shdr section;

    for (uint64_t i = 0; i < header->e_shnum && sum->bytes_read < reader->file_size; i++) {
        const uint64_t offset = header->e_shoff + i * sizeof section;
        if (reader->pread(reader->file, &section, sizeof section, (off_t)offset) != sizeof section)
            return;
        sum->crc = crc32(sum->crc, (const Bytef *)&section, sizeof section);
        if (section.sh_type != SHT_NOBITS)
            add_range(sum, section.sh_offset, section.sh_size, !holds_symbols(&section));
    }
}

uint64_t checksum_of_binary(struct checksum_reader *reader)
{
    struct checksum sum = {.reader = reader};
    Elf64_Ehdr header;

    if (reader->pread(reader->file, &header, sizeof header, 0) != sizeof header)
        return 0;
    if (header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_shnum > 0)
        add_sections(&sum, &header);
    else
        add_range(&sum, 0, reader->file_size, true);
    return sum.has_failed ? 0 : UINT64_C(1) << 32 | sum.crc;
}
