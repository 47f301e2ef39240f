#include "hotspot/structs.h"

/* From JDK 26, a jmethodID no longer points to its method. */
enum { NEWEST_KNOWN = 25 };

enum { MOST_ENTRIES = 1 << 13 };

struct hotspot_type {
    uintptr_t type, superclass;
    int32_t traits[3];
    uintptr_t size;
};

/* All zeros if there is none. */
static struct hotspot_field find_field(const struct hotspot *vm, const char *type, const char *name)
{
    struct hotspot_field field;

    for (size_t i = 0; i < MOST_ENTRIES; i++) {
        hotspot_copy(vm->fields + i * sizeof field, &field, sizeof field);
        if (!field.type)
            break;
        if (hotspot_text_is(field.type, type) && hotspot_text_is(field.name, name))
            return field;
    }
    return (struct hotspot_field){0};
}

uintptr_t hotspot_field(const struct hotspot *vm, const char *type, const char *name)
{
    const struct hotspot_field field = find_field(vm, type, name);

    return !field.type ? VM_LACKS : field.is_static ? field.address : field.offset;
}

bool hotspot_field_is(const struct hotspot *vm, const char *type, const char *name,
                      const char *declared_as)
{
    return hotspot_text_is(find_field(vm, type, name).declared_as, declared_as);
}

uintptr_t hotspot_size(const struct hotspot *vm, const char *type)
{
    struct hotspot_type entry;

    for (size_t i = 0; i < MOST_ENTRIES; i++) {
        hotspot_copy(vm->types + i * sizeof entry, &entry, sizeof entry);
        if (!entry.type)
            break;
        if (hotspot_text_is(entry.type, type))
            return entry.size;
    }
    return VM_LACKS;
}

bool hotspot_lacks_any(const void *numbers, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uintptr_t); i++) {
        if (((const uintptr_t *)numbers)[i] == VM_LACKS)
            return true;
    }
    return false;
}

/* Up to JDK 8, HotSpot had numbers of its own, and no security version. */
static int major_version(const struct hotspot *vm)
{
    enum { HOTSPOT_OF_JDK_8 = 25 };
    const uintptr_t major = hotspot_field(vm, "Abstract_VM_Version", "_vm_major_version");

    if (major == VM_LACKS)
        return 0;
    if (hotspot_field(vm, "Abstract_VM_Version", "_vm_security_version") == VM_LACKS)
        return HOTSPOT_READ(int, major) == HOTSPOT_OF_JDK_8 ? 8 : 0;
    return HOTSPOT_READ(int, major);
}

static uintptr_t word_if_any(uintptr_t address)
{
    return address ? hotspot_word(address) : 0;
}

bool hotspot_open(struct hotspot *vm, uintptr_t (*symbol)(const void *library, const char *name),
                  const void *library)
{
    *vm = (struct hotspot){.fields = word_if_any(symbol(library, "gHotSpotVMStructs")),
                           .types = word_if_any(symbol(library, "gHotSpotVMTypes"))};
    if (!vm->fields || !vm->types ||
        word_if_any(symbol(library, "gHotSpotVMStructEntryArrayStride")) !=
            sizeof(struct hotspot_field) ||
        word_if_any(symbol(library, "gHotSpotVMTypeEntryArrayStride")) !=
            sizeof(struct hotspot_type))
        return false;
    vm->version = major_version(vm);
    return vm->version > 0 && vm->version <= NEWEST_KNOWN;
}

struct hotspot_flag hotspot_flag(const struct hotspot *vm, const char *name)
{
    enum { ORIGIN_MASK = 15, ORIGIN_DEFAULT = 0 };
    const char *type = hotspot_size(vm, "JVMFlag") == VM_LACKS ? "Flag" : "JVMFlag";
    const struct {
        uintptr_t all, count, name, value, origin, size;
    } at = {hotspot_field(vm, type, "flags"),  hotspot_field(vm, type, "numFlags"),
            hotspot_field(vm, type, "_name"),  hotspot_field(vm, type, "_addr"),
            hotspot_field(vm, type, "_flags"), hotspot_size(vm, type)};
    const size_t count = hotspot_lacks_any(&at, sizeof at) ? 0 : hotspot_word(at.count);

    for (size_t i = 0; i < count && i < MOST_ENTRIES; i++) {
        const uintptr_t flag = hotspot_word(at.all) + i * at.size;
        if (hotspot_text_is(hotspot_word(flag + at.name), name))
            return (struct hotspot_flag){hotspot_word(flag + at.value),
                                         (HOTSPOT_READ(uint32_t, flag + at.origin) & ORIGIN_MASK) ==
                                             ORIGIN_DEFAULT};
    }
    return (struct hotspot_flag){0};
}

uint32_t hotspot_take_packed(const struct hotspot *vm, uintptr_t *next)
{
    enum { MAX_BYTES = 5, BITS = 6, FIRST_THAT_GOES_ON = 192 };
    const uint32_t lowest_byte = vm->version >= 20; /* which stopped using 0 */
    uint32_t sum = 0;

    for (unsigned i = 0; i < MAX_BYTES; i++) {
        const uint32_t byte = HOTSPOT_READ(uint8_t, (*next)++);
        sum += (byte - lowest_byte) << BITS * i;
        if (byte < FIRST_THAT_GOES_ON)
            break;
    }
    return sum;
}
