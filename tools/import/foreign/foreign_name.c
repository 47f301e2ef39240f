#include "import/foreign/foreign_name.h"

#include <ctype.h>
#include <string.h>

#include "base/demangle.h"
#include "base/text.h"
#include "import/foreign/frame_place.h"

/* macOS puts one more underscore first. */
static struct bytes symbol_at(const char *start)
{
    const char *end = start += text_starts_with(start, "__Z") || text_starts_with(start, "__R");

    while ((isalnum((uint8_t)*end) || (uint8_t)*end > 127 || (*end && strchr("_$.", *end))) &&
           !text_starts_with(end, "_["))
        end++;
    return (struct bytes){start, (size_t)(end - start)};
}

/* Many writers put a module or an address first, and one of these signs after it. A symbol in a
 * demangled name's scope or brackets, as in a coroutine's, is part of that name. */
static const char *next_word(const char *word)
{
    const char *sign = strpbrk(word, "`!: (<");

    return !sign || strchr("(<", *sign) || text_starts_with(sign, "::") ? NULL : sign + 1;
}

static uint32_t add_demangled(struct profile *profile, struct function function, const char *word)
{
    const struct bytes found = symbol_at(word);
    char *symbol = copy_of(found.data, found.size), *demangled = symbol_demangle(symbol);
    uint32_t id = NOT_FOUND;

    if (demangled) {
        const char *rest = (const char *)found.data + found.size;
        const size_t before = (size_t)(word - function.name);
        char *name = allocate(before + strlen(demangled) + strlen(rest) + 1, 1);
        stpcpy(stpcpy(mempcpy(name, function.name, before), demangled), rest);
        function.name = name;
        function.symbol = symbol;
        id = profile_function(profile, function);
        free(name);
    }
    free(demangled);
    free(symbol);
    return id;
}

uint32_t foreign_function(struct profile *profile, struct function function)
{
    if (profile->query.splits_places)
        function = frame_place_split(profile, function);
    for (const char *word = function.name; word; word = next_word(word)) {
        const uint32_t id = *word == '_' ? add_demangled(profile, function, word) : NOT_FOUND;
        if (id != NOT_FOUND)
            return id;
    }
    return profile_function(profile, function);
}
