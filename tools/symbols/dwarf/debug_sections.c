#include "symbols/dwarf/debug_sections.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "format/sink.h"

enum { COMPRESSED_WITH_ZSTD = 2 };

/* A block takes at least four bytes. */
enum { ZSTD_MOST_GROWTH = ZSTD_BLOCKSIZE_MAX / 4 };

/* A file's table of section names, with the parts in their order. */
#define NAMES(suffix)                                                                              \
    "\0.debug_info" suffix "\0.debug_types" suffix "\0.debug_abbrev" suffix "\0.debug_str" suffix  \
    "\0.debug_str_offsets" suffix "\0.debug_line" suffix "\0.debug_line_str" suffix                \
    "\0.debug_addr" suffix "\0.debug_ranges" suffix "\0.debug_rnglists" suffix "\0.debug_cu_index"

static const struct bytes plain_names = {NAMES(""), sizeof NAMES("")};
static const struct bytes split_names = {NAMES(".dwo"), sizeof NAMES(".dwo")};

static const char *name_of(enum debug_part part, struct bytes names)
{
    const char *name = names.data;

    for (unsigned i = 0; i <= part; i++)
        name += strlen(name) + 1;
    return name;
}

/* These two return the cause of a failure, or NULL. */
static const char *inflate_zstd(struct debug_sections *sections, Elf_Scn *section, uint64_t size,
                                struct bytes *contents)
{
    const Elf_Data *data = elf_getdata(section, NULL);
    const size_t skipped = gelf_fsize(sections->elf, ELF_T_CHDR, 1, EV_CURRENT);

    if (size / ZSTD_MOST_GROWTH > data->d_size)
        return "its size is damaged";
    void *buffer = malloc(size); /* a large section is no reason to give up on the profile */
    if (!buffer)
        return "it would not fit in memory";
    array_push(&sections->inflated, buffer);
    size = ZSTD_decompress(buffer, size, (char *)data->d_buf + skipped, data->d_size - skipped);
    if (ZSTD_isError(size))
        return ZSTD_getErrorName(size);
    *contents = (struct bytes){buffer, size};
    return NULL;
}

static const char *read_section(struct debug_sections *sections, Elf_Scn *section, bool is_zdebug,
                                struct bytes *contents)
{
    GElf_Chdr compression;

    if (gelf_getchdr(section, &compression)) {
        if (compression.ch_type == COMPRESSED_WITH_ZSTD)
            return inflate_zstd(sections, section, compression.ch_size, contents);
        if (elf_compress(section, 0, 0) < 0)
            return elf_errmsg(-1);
    }
    const Elf_Data *data = elf_getdata(section, NULL);
    if (data && is_zdebug && data->d_size > 4 && memcmp(data->d_buf, "ZLIB", 4) == 0)
        data = elf_compress_gnu(section, 0, 0) < 0 ? NULL : elf_getdata(section, NULL);
    if (!data)
        return elf_errmsg(-1);
    if (data->d_size > 0)
        *contents = (struct bytes){data->d_buf, data->d_size};
    return NULL;
}

/* Of several with one name, the last is kept: gcc puts each type's unit before that of the code. */
struct debug_sections debug_sections_of(Elf *elf, bool is_split)
{
    struct debug_sections sections = {.elf = elf};
    size_t names = 0;
    GElf_Shdr header;

    for (enum debug_part part = 0; part < DEBUG_PARTS; part++)
        sections.parts[part] = (struct bytes){"", 0};
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS
                               ? elf_strptr(elf, names, header.sh_name)
                               : NULL;
        const bool is_zdebug = name && text_starts_with(name, ".zdebug");
        for (enum debug_part part = 0; name && *name && part < DEBUG_PARTS; part++) {
            if (strcmp(name + 1 + is_zdebug,
                       name_of(part, is_split ? split_names : plain_names) + 1) != 0)
                continue;
            const char *cause = read_section(&sections, section, is_zdebug, &sections.parts[part]);
            if (cause)
                sections.problem = phrase_of("%s cannot be read (%s)", name, cause);
        }
    }
    return sections;
}

void debug_sections_free(struct debug_sections *sections)
{
    FOR_EACH (buffer, &sections->inflated)
        free(*buffer);
    array_free(&sections->inflated);
}

static bool add_section(Elf *elf, GElf_Word type, ptrdiff_t name, struct bytes contents)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    GElf_Shdr header = {.sh_name = (GElf_Word)name, .sh_type = type, .sh_size = contents.size};

    if (!data)
        return false;
    data->d_buf = (void *)contents.data;
    data->d_size = contents.size;
    data->d_align = 1;
    return gelf_update_shdr(section, &header);
}

static Elf *assemble(const struct debug_sections *sections, struct bytes names, int descriptor)
{
    Elf *elf = elf_begin(descriptor, ELF_C_WRITE, NULL);
    GElf_Ehdr model, header = {.e_version = EV_CURRENT, .e_shstrndx = 1};
    bool is_whole = gelf_getehdr(sections->elf, &model) &&
                    gelf_newehdr(elf, model.e_ident[EI_CLASS]) &&
                    add_section(elf, SHT_STRTAB, 0, names);

    for (enum debug_part part = 0; is_whole && part < DEBUG_PARTS; part++) {
        if (sections->parts[part].size > 0)
            is_whole = add_section(elf, SHT_PROGBITS, name_of(part, names) - (char *)names.data,
                                   sections->parts[part]);
    }
    if (is_whole) {
        memcpy(header.e_ident, model.e_ident, sizeof header.e_ident);
        if (gelf_update_ehdr(elf, &header))
            return elf;
    }
    elf_end(elf);
    return NULL;
}

static int write_file(const struct debug_sections *sections, struct bytes names)
{
    const int descriptor = memfd_create("dwarf", MFD_CLOEXEC);
    Elf *elf = assemble(sections, names, descriptor);
    const bool is_written = elf && elf_update(elf, ELF_C_WRITE) > 0;

    elf_end(elf);
    if (!is_written)
        close(descriptor);
    return is_written ? descriptor : -1;
}

/* libdw asks for the one or the other, by its version. */
static void point_at(Elf_Scn *section, struct bytes contents)
{
    Elf_Data *const raw = elf_rawdata(section, NULL), *const cooked = elf_getdata(section, NULL);

    if (raw && cooked) {
        raw->d_buf = cooked->d_buf = (void *)contents.data;
        raw->d_size = cooked->d_size = contents.size;
    }
}

/* Only a file that was read has raw data. To spare a copy, it has one byte in place of each part.
 */
Dwarf *debug_sections_begin(const struct debug_sections *sections)
{
    struct debug_sections outline = {.elf = sections->elf};

    for (enum debug_part part = 0; part < DEBUG_PARTS; part++)
        outline.parts[part] = (struct bytes){"", sections->parts[part].size > 0};
    const int descriptor = write_file(&outline, plain_names);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    elf_cntl(elf, ELF_C_FDREAD);
    close(descriptor);

    size_t index = 1; /* of the names */
    for (enum debug_part part = 0; part < DEBUG_PARTS; part++) {
        if (sections->parts[part].size > 0)
            point_at(elf_getscn(elf, ++index), sections->parts[part]);
    }
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        elf_end(elf);
    return dwarf;
}

void debug_sections_end(Dwarf *dwarf)
{
    Elf *elf = dwarf_getelf(dwarf);

    dwarf_end(dwarf);
    elf_end(elf);
}

int debug_sections_write_split(const struct debug_sections *sections)
{
    return write_file(sections, split_names);
}
