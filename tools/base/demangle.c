#include "base/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* libiberty's own limit is 1,024 bytes, which templates pass. Its stack use grows with the name. */
enum { LONGEST_SYMBOL = 16 << 10 };

/* A symbol can refer to its own parts, so that its name doubles with every few bytes. */
enum { MOST_GROWTH = 256 };

struct output {
    ARRAY(char) text;
    size_t limit;
    jmp_buf past_limit;
};

typedef int demangler(const char *symbol, int options, demangle_callbackref put, void *output);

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

static bool is_d(const char *symbol)
{
    return text_starts_with(symbol, "_D") &&
           (isdigit((unsigned char)symbol[2]) || strcmp(symbol, "_Dmain") == 0);
}

bool symbol_is_mangled(const char *symbol)
{
    return text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R") || is_d(symbol);
}

static void put_text(const char *text, size_t size, void *context)
{
    struct output *output = context;

    if (output->text.count + size > output->limit)
        longjmp(output->past_limit, 1);
    array_reserve(&output->text, output->text.count + size + 1);
    memcpy(output->text.items + output->text.count, text, size);
    output->text.count += size;
    output->text.items[output->text.count] = '\0';
}

static bool fill(struct output *output, demangler *demangle, const char *symbol, int options)
{
    if (setjmp(output->past_limit))
        return false;
    return demangle(symbol, options | DMGL_PARAMS | DMGL_ANSI, put_text, output);
}

static char *demangle_with(demangler *demangle, const char *symbol, int options)
{
    struct output output = {.limit = MOST_GROWTH * strlen(symbol)};

    if (!fill(&output, demangle, symbol, options))
        array_free(&output.text);
    return output.text.items;
}

bool symbol_is_cxx(const char *symbol)
{
    if (!text_starts_with(symbol, "_Z"))
        return false;
    /* Rust's older symbols are valid C++ too. */
    char *rust = demangle_with(rust_demangle_callback, symbol, 0);
    const bool is_rust = rust != NULL;

    free(rust);
    return !is_rust;
}

char *symbol_demangle(const char *symbol)
{
    if (!symbol_is_mangled(symbol) || strlen(symbol) > LONGEST_SYMBOL)
        return NULL;
    if (is_d(symbol))
        return dlang_demangle(symbol, DMGL_PARAMS);
    return symbol_is_cxx(symbol)
               ? demangle_with(cplus_demangle_v3_callback, symbol, DMGL_NO_RECURSE_LIMIT)
               : demangle_with(rust_demangle_callback, symbol, 0);
}
