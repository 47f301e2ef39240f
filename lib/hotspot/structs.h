/* The tables in which HotSpot describes its own structures, for debuggers: VMStructs. No other JVM
 * has them. */
#ifndef HOTSPOT_STRUCTS_H
#define HOTSPOT_STRUCTS_H

#include "hotspot/memory.h"

/* As in vmStructs.hpp. Each table ends with an entry that has no type. */
struct hotspot_field {
    uintptr_t type, name, declared_as; /* texts */
    int32_t is_static;
    uintptr_t offset, address;
};

struct hotspot {
    uintptr_t fields, types;
    int version; /* 8 for JDK 8 */
};

/* `symbol` gives the address of what the JVM's library exports, or 0. Returns false if it is not a
 * HotSpot that we know, and then nothing else in this folder may be called. */
bool hotspot_open(struct hotspot *vm, uintptr_t (*symbol)(const void *library, const char *name),
                  const void *library);

/* The offset of a field, the address of a static one, and the size of a type; or VM_LACKS. */
#define VM_LACKS UINTPTR_MAX
uintptr_t hotspot_field(const struct hotspot *vm, const char *type, const char *name);
uintptr_t hotspot_size(const struct hotspot *vm, const char *type);
bool hotspot_field_is(const struct hotspot *vm, const char *type, const char *name,
                      const char *declared_as);

/* For a field that has moved or been renamed. */
static inline uintptr_t hotspot_either(uintptr_t one, uintptr_t other)
{
    return one != VM_LACKS ? one : other;
}

/* For a struct of such numbers. */
bool hotspot_lacks_any(const void *numbers, size_t size);

struct hotspot_flag {
    uintptr_t address; /* of its value, or 0 if there is no such flag */
    bool is_default;   /* nobody has set it */
};

/* A -XX option. */
struct hotspot_flag hotspot_flag(const struct hotspot *vm, const char *name);

/* Reads a number in HotSpot's UNSIGNED5, and moves past it. */
uint32_t hotspot_take_packed(const struct hotspot *vm, uintptr_t *next);

#endif
