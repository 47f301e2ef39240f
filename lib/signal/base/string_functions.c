/* Private copies of the string functions that a handler uses. The program may have its own in
 * front of libc's, and ThreadSanitizer's would report our lock-free code as the program's races.
 * library.mk keeps the compiler from turning these loops back into calls. */
#include <stddef.h>
#include <stdint.h>

#include "arch/arch.h"

#define PRIVATE(name) __asm__(".hidden " #name)

PRIVATE(memcpy);
HOT void *memcpy(void *to, const void *from, size_t size)
{
    arch_copy(to, from, size);
    return to;
}

PRIVATE(memmove);
void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to - (uintptr_t)from >= size)
        return memcpy(to, from, size);
    while (size-- > 0)
        ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

PRIVATE(memset);
HOT void *memset(void *to, int byte, size_t size)
{
    arch_fill(to, byte, size);
    return to;
}

PRIVATE(memcmp);
int memcmp(const void *first, const void *second, size_t size)
{
    for (const uint8_t *a = first, *b = second; size > 0; a++, b++, size--) {
        if (*a != *b)
            return *a - *b;
    }
    return 0;
}

PRIVATE(memchr);
void *memchr(const void *bytes, int wanted, size_t size)
{
    for (const uint8_t *byte = bytes; size > 0; byte++, size--) {
        if (*byte == (uint8_t)wanted)
            return (void *)byte;
    }
    return NULL;
}

PRIVATE(strcmp);
int strcmp(const char *first, const char *second)
{
    while (*first && *first == *second)
        first++, second++;
    return (uint8_t)*first - (uint8_t)*second;
}

PRIVATE(strnlen);
size_t strnlen(const char *text, size_t most)
{
    size_t length = 0;

    while (length < most && text[length])
        length++;
    return length;
}

PRIVATE(strlen);
size_t strlen(const char *text)
{
    return strnlen(text, SIZE_MAX);
}
