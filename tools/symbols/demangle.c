#include "symbols/demangle.h"

#include <libiberty/demangle.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* libiberty's own limit is 1,024 bytes, which templates pass. Its stack use grows with the name. */
enum { LONGEST_SYMBOL = 16 << 10 };

/* The length of the clone suffix at the start of `text`, or 0. */
static size_t clone_suffix_length(const char *text)
{
    static const char *const kinds[] = {".cold",   ".isra",   ".part",       ".constprop",
                                        ".llvm",   ".clone",  ".lto_priv",   ".localalias",
                                        ".__uniq", ".__part", ".specialized"};

    for (size_t i = 0; i < LENGTH(kinds); i++) {
        if (!text_starts_with(text, kinds[i]))
            continue;
        size_t length = strlen(kinds[i]);
        while (text[length] == '.' && strspn(text + length + 1, "0123456789") > 0)
            length += 1 + strspn(text + length + 1, "0123456789");
        return length;
    }
    return 0;
}

size_t symbol_stem_length(const char *symbol)
{
    const char *end = strchrnul(symbol, '@');

    for (const char *dot = symbol + 1; dot < end; dot++) {
        const char *rest = dot;
        while (*rest == '.' && clone_suffix_length(rest) > 0)
            rest += clone_suffix_length(rest);
        if (rest == end)
            return (size_t)(dot - symbol);
    }
    return (size_t)(end - symbol);
}

bool symbol_is_mangled(const char *symbol)
{
    return text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R");
}

char *symbol_demangle(const char *symbol)
{
    if (!symbol_is_mangled(symbol) || strlen(symbol) > LONGEST_SYMBOL)
        return NULL;
    return cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI |
                                      (symbol[1] == 'Z' ? DMGL_NO_RECURSE_LIMIT : 0));
}
