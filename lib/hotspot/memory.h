/* The memory of a HotSpot JVM. The rest of this folder reads the JVM only through here, and so
 * serves both the agent, inside the JVM, and the recorder, outside it. All of it is signal-safe. */
#ifndef HOTSPOT_MEMORY_H
#define HOTSPOT_MEMORY_H

#include "format/cursor.h"

/* Whoever links this folder defines it. What cannot be read gives zeros. */
void hotspot_copy(uintptr_t address, void *copy, size_t size);

#define HOTSPOT_READ(type, address) ((type)hotspot_number(address, sizeof(type)))

static inline uint64_t hotspot_number(uintptr_t address, size_t size)
{
    uint64_t number = 0;

    hotspot_copy(address, &number, size);
    return number;
}

static inline uintptr_t hotspot_word(uintptr_t address)
{
    return HOTSPOT_READ(uintptr_t, address);
}

/* Whether the C string there begins with these bytes. */
static inline bool hotspot_text_has(uintptr_t address, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (!address || HOTSPOT_READ(char, address + i) != text[i])
            return false;
    }
    return true;
}

static inline bool hotspot_text_is(uintptr_t address, const char *text)
{
    return hotspot_text_has(address, text, __builtin_strlen(text) + 1);
}

#endif
