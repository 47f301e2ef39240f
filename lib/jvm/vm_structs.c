#include "jvm/vm_structs.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* From JDK 26, a jmethodID no longer points to its method. */
enum { NEWEST_KNOWN = 25 };

/* As in vmStructs.hpp. Each table ends with an entry that has no type. */
struct field {
    const char *type, *name, *declared_as;
    int32_t is_static;
    uintptr_t offset, address;
};

struct type {
    const char *type, *superclass;
    int32_t traits[3];
    uintptr_t size;
};

static void *library;
static const ElfW(Ehdr) * header;
static const struct field *fields;
static const struct type *types;
static unsigned lowest_byte; /* of a packed number: JDK 20 stopped using 0 */

void *vm_symbol(const char *name)
{
    return dlsym(library, name);
}

static uintptr_t exported_word(const char *name)
{
    const uintptr_t *word = vm_symbol(name);

    return word ? *word : 0;
}

static const struct field *find_field(const char *type, const char *name)
{
    for (const struct field *field = fields; field->type; field++) {
        if (strcmp(field->name, name) == 0 && strcmp(field->type, type) == 0)
            return field;
    }
    return NULL;
}

uintptr_t vm_field(const char *type, const char *name)
{
    const struct field *field = find_field(type, name);

    return !field ? VM_LACKS : field->is_static ? field->address : field->offset;
}

bool vm_field_is(const char *type, const char *name, const char *declared_as)
{
    const struct field *field = find_field(type, name);

    return field && field->declared_as && strcmp(field->declared_as, declared_as) == 0;
}

uintptr_t vm_size(const char *type)
{
    for (const struct type *entry = types; entry->type; entry++) {
        if (strcmp(entry->type, type) == 0)
            return entry->size;
    }
    return VM_LACKS;
}

/* Up to JDK 8, HotSpot had numbers of its own, and no security version. */
int vm_major_version(void)
{
    enum { HOTSPOT_OF_JDK_8 = 25 };
    const uintptr_t major = vm_field("Abstract_VM_Version", "_vm_major_version");

    if (major == VM_LACKS)
        return 0;
    if (vm_field("Abstract_VM_Version", "_vm_security_version") == VM_LACKS)
        return *(const int *)major == HOTSPOT_OF_JDK_8 ? 8 : 0;
    return *(const int *)major;
}

bool vm_open(const void *code)
{
    Dl_info found;

    if (!dladdr(code, &found) || !(library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD)))
        return false;
    header = found.dli_fbase;
    fields = (const struct field *)exported_word("gHotSpotVMStructs");
    types = (const struct type *)exported_word("gHotSpotVMTypes");
    if (!fields || !types || exported_word("gHotSpotVMStructEntryArrayStride") != sizeof *fields ||
        exported_word("gHotSpotVMTypeEntryArrayStride") != sizeof *types)
        return false;
    const int version = vm_major_version();
    lowest_byte = version >= 20;
    return version > 0 && version <= NEWEST_KNOWN;
}

uint32_t vm_take_packed(const uint8_t **next)
{
    enum { MAX_BYTES = 5, BITS = 6, FIRST_THAT_GOES_ON = 192 };
    uint32_t sum = 0;

    for (unsigned i = 0; i < MAX_BYTES; i++) {
        const uint32_t byte = *(*next)++;
        sum += (byte - lowest_byte) << BITS * i;
        if (byte < FIRST_THAT_GOES_ON)
            break;
    }
    return sum;
}

static const ElfW(Phdr) * segment_at(uintptr_t address)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);

    for (const ElfW(Phdr) *it = segments; it < segments + header->e_phnum; it++) {
        if (it->p_type == PT_LOAD && address - (uintptr_t)header - it->p_vaddr < it->p_memsz)
            return it;
    }
    return NULL;
}

/* That table is not exported, but lies in the same segment as the other, with entries alike. */
void *vm_jvmci_field(const char *name)
{
    const ElfW(Phdr) *data = segment_at((uintptr_t)fields);
    const uintptr_t start = data ? (uintptr_t)header + data->p_vaddr : 0;

    for (uintptr_t at = start + -start % sizeof at;
         data && at + sizeof *fields <= start + data->p_filesz; at += sizeof at) {
        const struct field *field = (const struct field *)at;
        if (field->is_static == 1 && field->offset == 0 && segment_at(field->address) == data &&
            segment_at((uintptr_t)field->name) && strcmp(field->name, name) == 0)
            return (void *)field->address;
    }
    return NULL;
}

void vm_default_to_on(const char *option)
{
    enum { ORIGIN_MASK = 15, ORIGIN_DEFAULT = 0 };
    const char *type = vm_size("JVMFlag") == VM_LACKS ? "Flag" : "JVMFlag";
    const uintptr_t all = vm_field(type, "flags"), count = vm_field(type, "numFlags"),
                    name = vm_field(type, "_name"), value = vm_field(type, "_addr"),
                    origin = vm_field(type, "_flags"), size = vm_size(type);

    if ((all | count | name | value | origin | size) == VM_LACKS)
        return;
    for (size_t i = 0; i < *(const size_t *)count; i++) {
        const uintptr_t flag = *(const uintptr_t *)all + i * size;
        const char *its_name = *(const char *const *)(flag + name);
        if (its_name && strcmp(its_name, option) == 0 &&
            (*(const int *)(flag + origin) & ORIGIN_MASK) == ORIGIN_DEFAULT)
            **(bool *const *)(flag + value) = true;
    }
}
