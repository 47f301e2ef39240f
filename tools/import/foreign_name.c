#include "import/foreign_name.h"

#include <ctype.h>
#include <string.h>

#include "base/demangle.h"
#include "base/text.h"

/* DTrace puts the module first, and macOS one more underscore. */
static struct bytes symbol_in(const char *name)
{
    const char *start = strchr(name, '`') ? strchr(name, '`') + 1 : name;
    const char *end = start += text_starts_with(start, "__Z") || text_starts_with(start, "__R");

    while ((isalnum((uint8_t)*end) || (uint8_t)*end > 127 || (*end && strchr("_$.", *end))) &&
           !text_starts_with(end, "_["))
        end++;
    return (struct bytes){start, (size_t)(end - start)};
}

uint32_t foreign_function(struct profile *profile, struct function function)
{
    const struct bytes found = symbol_in(function.name);
    char *symbol = copy_of(found.data, found.size), *demangled = symbol_demangle(symbol);
    char *name = NULL;

    if (demangled) {
        const char *rest = (const char *)found.data + found.size;
        const size_t module = strchr(function.name, '`') ? strcspn(function.name, "`") + 1 : 0;
        name = allocate(module + strlen(demangled) + strlen(rest) + 1, 1);
        stpcpy(stpcpy(mempcpy(name, function.name, module), demangled), rest);
        function.name = name;
        function.symbol = symbol;
    }
    const uint32_t id = profile_function(profile, function);

    free(name);
    free(demangled);
    free(symbol);
    return id;
}
