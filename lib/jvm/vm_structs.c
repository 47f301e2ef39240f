#include "jvm/vm_structs.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

struct hotspot own_vm;

static void *library;
static const ElfW(Ehdr) * header;

void hotspot_copy(uintptr_t address, void *copy, size_t size)
{
    memcpy(copy, (const void *)address, size);
}

void *vm_symbol(const char *name)
{
    return dlsym(library, name);
}

static uintptr_t address_of(const void *handle, const char *name)
{
    return (uintptr_t)dlsym((void *)handle, name);
}

bool vm_open(const void *code)
{
    Dl_info found;

    if (!dladdr(code, &found) || !(library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD)))
        return false;
    header = found.dli_fbase;
    return hotspot_open(&own_vm, address_of, library);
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
    const ElfW(Phdr) *data = segment_at(own_vm.fields);
    const uintptr_t start = data ? (uintptr_t)header + data->p_vaddr : 0;

    for (uintptr_t at = start + -start % sizeof at;
         data && at + sizeof(struct hotspot_field) <= start + data->p_filesz; at += sizeof at) {
        const struct hotspot_field *field = (const struct hotspot_field *)at;
        if (field->is_static == 1 && field->offset == 0 && segment_at(field->address) == data &&
            segment_at(field->name) && hotspot_text_is(field->name, name))
            return (void *)field->address;
    }
    return NULL;
}

void vm_default_to_on(const char *option)
{
    const struct hotspot_flag flag = hotspot_flag(&own_vm, option);

    if (flag.is_default)
        *(bool *)flag.address = true;
}
