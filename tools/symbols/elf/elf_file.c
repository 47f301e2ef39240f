#include "symbols/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/checksum.h"

struct elf_file elf_file_adopt(int descriptor)
{
    if (descriptor < 0)
        return (struct elf_file){0};
    elf_version(EV_CURRENT);
    Elf *elf = dwelf_elf_begin(descriptor);
    if (elf && elf_kind(elf) == ELF_K_ELF)
        return (struct elf_file){elf, descriptor};
    elf_end(elf);
    close(descriptor);
    errno = ENOEXEC;
    return (struct elf_file){0};
}

struct elf_file elf_file_open(const char *path)
{
    struct stat status;

    /* A path in a profile might name a pipe or a device. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = ENOEXEC;
        return (struct elf_file){0};
    }
    return elf_file_adopt(open(path, O_RDONLY | O_CLOEXEC));
}

struct elf_file elf_file_open_at(const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return elf_file_open(path);
}

struct elf_file elf_file_open_beside(struct elf_file neighbour, const char *name)
{
    char *path = *name == '/' ? NULL : elf_file_path(neighbour);
    const int folder = path ? (int)(text_base_name(path) - path) : 0;
    const struct elf_file file = elf_file_open_at("%.*s%s", folder, path ? path : "", name);

    free(path);
    return file;
}

char *elf_file_path(struct elf_file file)
{
    return realpath(phrase_of("/proc/self/fd/%d", file.descriptor).text, NULL);
}

struct elf_file elf_file_of_bytes(struct bytes bytes)
{
    const int descriptor = memfd_create("elf", MFD_CLOEXEC);

    if (descriptor >= 0 && write(descriptor, bytes.data, bytes.size) != (ssize_t)bytes.size) {
        close(descriptor);
        return (struct elf_file){0};
    }
    return elf_file_adopt(descriptor);
}

struct elf_file elf_own_vdso(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

    if (!header)
        return (struct elf_file){0};
    return elf_file_of_bytes(
        (struct bytes){header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize});
}

void elf_file_close(struct elf_file file)
{
    if (file.elf) {
        elf_end(file.elf);
        close(file.descriptor);
    }
}

void elf_files_close(elf_file_array *files)
{
    FOR_EACH (file, files)
        elf_file_close(*file);
    array_free(files);
}

bool elf_is_truncated(Elf *elf)
{
    GElf_Ehdr header;
    size_t size = 0;

    return gelf_getehdr(elf, &header) && elf_rawfile(elf, &size) &&
           header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > size;
}

static struct cursor contents_of(Elf *elf, const char *name)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(elf_section(elf, name, &header), NULL);

    return cursor_over(data && data->d_buf ? (struct bytes){data->d_buf, data->d_size}
                                           : (struct bytes){"", 0});
}

static const char *take_text(struct cursor *cursor)
{
    const char *text = text_within((struct bytes){cursor->at, cursor->left}, 0);

    cursor_take(cursor, strlen(text) + 1);
    return text;
}

/* DWARF 5 has this section at both ends of the link, with a checksum in place of a build id. */
static struct shared_link supplement_of(Elf *elf, bool is_shared_file)
{
    struct cursor section = contents_of(elf, ".debug_sup");

    cursor_take(&section, 2); /* the version */
    if (section.left == 0 || cursor_fixed(&section, 1) != is_shared_file)
        return (struct shared_link){0};
    const char *path = take_text(&section);
    const struct bytes checksum = cursor_sized(&section);
    return (struct shared_link){path, in_hexadecimal(checksum.data, checksum.size)};
}

struct shared_link elf_shared_link(Elf *elf)
{
    struct cursor section = contents_of(elf, ".gnu_debugaltlink");

    if (section.left == 0)
        return supplement_of(elf, false);
    const char *path = take_text(&section);
    return (struct shared_link){path, in_hexadecimal(section.at, section.left)};
}

struct phrase elf_build_id(Elf *elf)
{
    const void *id;
    const ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

    return size > 0 ? in_hexadecimal(id, (size_t)size) : supplement_of(elf, true).build_id;
}

uint64_t elf_file_checksum(struct elf_file file)
{
    struct checksum_reader reader = {.pread = pread, .file = file.descriptor};
    struct stat status = {0};

    fstat(file.descriptor, &status);
    reader.file_size = (uint64_t)status.st_size;
    return checksum_of_binary(&reader);
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;

    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (found && strcmp(found, name) == 0 && header->sh_type != SHT_NOBITS)
            return section;
    }
    return NULL;
}

struct cursor elf_bytes_at(Elf *elf, uint64_t address)
{
    struct bytes file;
    GElf_Phdr segment;

    file.data = elf_rawfile(elf, &file.size);
    for (int i = 0; file.data && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz)
            continue;
        struct cursor cursor = cursor_over(file);
        cursor_take(&cursor, segment.p_offset);
        cursor = cursor_over(cursor_take(&cursor, segment.p_filesz));
        cursor_take(&cursor, address - segment.p_vaddr);
        return cursor;
    }
    return (struct cursor){.at = (const uint8_t *)"", .failed = true};
}

uint64_t elf_address_of_offset(Elf *elf, uint64_t offset)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    }
    return 0;
}

const char *text_within(struct bytes table, uint64_t offset)
{
    const char *texts = table.data;

    return offset < table.size && memchr(texts + offset, 0, table.size - offset) ? texts + offset
                                                                                 : "";
}
