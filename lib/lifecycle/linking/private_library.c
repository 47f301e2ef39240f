#include "lifecycle/linking/private_library.h"

#include <fcntl.h>

#include "signal/base/footprint.h"
#include "signal/base/sys.h"

/* Packed relocations, which <elf.h> has from glibc 2.36. */
enum { TAG_RELR_SIZE = 35, TAG_RELR = 36 };

enum { MAX_SEGMENTS = 24 };

/* The start of the file, as linkers lay it out. */
struct headers {
    ElfW(Ehdr) file;
    ElfW(Phdr) segments[MAX_SEGMENTS];
};

#define FOR_EACH_SEGMENT(segment, headers, type)                                                   \
    for (const ElfW(Phdr) * (segment) = (headers)->segments;                                       \
         (segment) < (headers)->segments + (headers)->file.e_phnum; (segment)++)                   \
        if ((segment)->p_type == (type))

static bool read_headers(long file, struct headers *headers)
{
    const ElfW(Ehdr) *elf = &headers->file;

    return sys(read, file, headers, sizeof *headers) == sizeof *headers &&
           memcmp(elf->e_ident, ELFMAG, SELFMAG) == 0 && elf->e_ident[EI_CLASS] == ELFCLASS64 &&
           elf->e_machine == ELF_MACHINE && elf->e_type == ET_DYN && elf->e_phoff == sizeof *elf &&
           elf->e_phnum <= MAX_SEGMENTS;
}

static size_t size_in_memory(const struct headers *headers)
{
    size_t size = 0;

    FOR_EACH_SEGMENT (segment, headers, PT_LOAD) /* they ascend */
        size = segment->p_vaddr + segment->p_memsz;
    return size;
}

/* Over zeroed memory, which is left to stand for what the file does not hold. */
static bool map_segment(long file, uintptr_t bias, const ElfW(Phdr) * segment)
{
    const uintptr_t start = bias + segment->p_vaddr, end = start + segment->p_filesz;
    const int protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                           (segment->p_flags & PF_X ? PROT_EXEC : 0);

    if (sys(mmap, page_start(start), end - page_start(start), protection, MAP_PRIVATE | MAP_FIXED,
            file, page_start(segment->p_offset)) < 0)
        return false;
    if (protection & PROT_WRITE)
        memset((void *)end, 0, page_end(end) - end);
    return true;
}

static bool map_segments(long file, const struct headers *headers, struct private_library *library)
{
    const long file_size = sys(lseek, file, 0, SEEK_END);

    FOR_EACH_SEGMENT (segment, headers, PT_LOAD) {
        /* Touching a page beyond the end of a file that was cut short would be fatal. */
        if (file_size < (long)(segment->p_offset + segment->p_filesz) ||
            !map_segment(file, library->bias, segment))
            return false;
    }
    FOR_EACH_SEGMENT (segment, headers, PT_DYNAMIC)
        library->dynamic = (const ElfW(Dyn) *)(library->bias + segment->p_vaddr);
    return library->dynamic != NULL;
}

static uintptr_t number_at(const struct private_library *library, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = library->dynamic; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    }
    return 0;
}

static const void *table_at(const struct private_library *library, ElfW(Sxword) tag)
{
    return (const void *)(library->bias + number_at(library, tag));
}

static bool relocate(const struct private_library *library, ElfW(Sxword) table_tag,
                     ElfW(Sxword) size_tag, void *(*import)(const char *name))
{
    const ElfW(Sym) *symbols = table_at(library, DT_SYMTAB);
    const char *names = table_at(library, DT_STRTAB);
    const ElfW(Rela) *entry = table_at(library, table_tag);

    for (size_t left = number_at(library, size_tag) / sizeof *entry; left > 0; left--, entry++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entry->r_info)];
        const bool is_imported = symbol != symbols && symbol->st_shndx == SHN_UNDEF;
        int64_t addend;
        if (!arch_relocation(entry, &addend))
            return false;
        *(uintptr_t *)(library->bias + entry->r_offset) =
            (uintptr_t)addend + (is_imported ? (uintptr_t)import(names + symbol->st_name)
                                             : library->bias + symbol->st_value);
    }
    return true;
}

/* An even entry is an address to adjust. An odd one has a bit for each of the next 63 words. */
static void relocate_packed(const struct private_library *library)
{
    const uint64_t *entry = table_at(library, TAG_RELR);
    uintptr_t next = library->bias;

    for (size_t left = number_at(library, TAG_RELR_SIZE) / sizeof *entry; left > 0; left--) {
        const uint64_t word = *entry++;
        const bool is_address = word % 2 == 0;
        uintptr_t *const places = (uintptr_t *)(is_address ? library->bias + word : next);
        for (uint64_t bits = is_address ? 1 : word >> 1; bits; bits &= bits - 1)
            places[__builtin_ctzll(bits)] += library->bias;
        next = (uintptr_t)(places + (is_address ? 1 : 63));
    }
}

static bool link_up(const struct private_library *library, const struct headers *headers,
                    void *(*import)(const char *name))
{
    if (!number_at(library, DT_GNU_HASH) || number_at(library, DT_FLAGS) & DF_TEXTREL ||
        !relocate(library, DT_RELA, DT_RELASZ, import) ||
        !relocate(library, DT_JMPREL, DT_PLTRELSZ, import))
        return false;
    relocate_packed(library);
    FOR_EACH_SEGMENT (segment, headers, PT_GNU_RELRO) {
        const uintptr_t start = library->bias + segment->p_vaddr;
        sys(mprotect, page_start(start), page_start(start + segment->p_memsz) - page_start(start),
            PROT_READ);
    }
    return true;
}

bool private_library_load(struct private_library *library, const char *path,
                          void *(*import)(const char *name))
{
    const long file = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    struct headers headers = {0};

    if (file < 0)
        return false;
    void *memory = read_headers(file, &headers)
                       ? footprint_take(size_in_memory(&headers), FOOTPRINT_BASE)
                       : NULL;
    *library = (struct private_library){.bias = (uintptr_t)memory};
    const bool is_loaded =
        memory && map_segments(file, &headers, library) && link_up(library, &headers, import);
    if (memory && !is_loaded)
        footprint_give_back(memory, size_in_memory(&headers), FOOTPRINT_BASE);
    sys(close, file);
    return is_loaded;
}

/* In a GNU hash table, each bucket has a run of symbols, which ends at one with an odd hash. */
void *private_library_find(const struct private_library *library, const char *name)
{
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        uintptr_t filter[];
    } *table = table_at(library, DT_GNU_HASH);
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    const ElfW(Sym) *symbols = table_at(library, DT_SYMTAB);
    const char *names = table_at(library, DT_STRTAB);
    uint32_t hash = 5381;

    for (const char *letter = name; *letter; letter++)
        hash = 33 * hash + (uint8_t)*letter;
    for (uint32_t i = buckets[hash % table->bucket_count]; i != 0; i++) {
        if (strcmp(names + symbols[i].st_name, name) == 0)
            return (void *)(library->bias + symbols[i].st_value);
        if (hashes[i - table->first_symbol] % 2 == 1)
            break;
    }
    return NULL;
}
