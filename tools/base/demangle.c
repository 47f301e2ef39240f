#include "base/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* libiberty's own limit is 1,024 bytes, which templates pass. Its stack use grows with the name. */
enum { LONGEST_SYMBOL = 16 << 10 };

/* A symbol can refer to its own parts, so that its name doubles with every few bytes. */
enum { MOST_GROWTH = 256 };

/* D's demangler copies a part of a name for each part that it is in. */
enum { D_COPIES = 16 };

enum { LAST_CHARACTER = 0x10ffff };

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
    if (size > 0) /* Rust's empty identifier comes as NULL */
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

/* Rust's demangler counts through the lifetimes of a `for<...>` even where it prints nothing, and
 * "FG" or "DG" with more than one digit can claim 2^64. Those letters may also be in a name. Then,
 * and only then, the symbol is still valid with a Z for the G. */
static bool has_endless_lifetimes(const char *symbol)
{
    char *copy = copy_of(symbol, strlen(symbol));

    for (char *at = copy + 1; (at = strchr(at, 'G')); at++) {
        if (strchr("FD", at[-1]) && isalnum((uint8_t)at[1]) && isalnum((uint8_t)at[2]))
            *at = 'Z';
    }
    const bool is_in_doubt = strcmp(copy, symbol) != 0;
    char *name = is_in_doubt ? demangle_with(rust_demangle_callback, copy, 0) : NULL;
    const bool is_endless = is_in_doubt && !name;

    free(name);
    free(copy);
    return is_endless;
}

/* D's demangler has no callback, but libiberty lets its user supply the allocator. Past the
 * allowance, the symbol is wiped under the demangler, which then fails and frees what it has. */
static struct {
    char *symbol;
    size_t allowance;
} d_in_hand = {NULL, SIZE_MAX};

void *xrealloc(void *memory, size_t size)
{
    if (size > d_in_hand.allowance)
        memset(d_in_hand.symbol, 0, strlen(d_in_hand.symbol));
    else
        d_in_hand.allowance -= size;
    return reallocate(memory, size, 1);
}

void *xmalloc(size_t size)
{
    return xrealloc(NULL, size);
}

static char *demangle_d(const char *symbol)
{
    const size_t length = strlen(symbol);

    d_in_hand.symbol = copy_of(symbol, length);
    d_in_hand.allowance = length * MOST_GROWTH * D_COPIES;
    char *name = dlang_demangle(d_in_hand.symbol, DMGL_PARAMS);
    if (name && (!*d_in_hand.symbol || strlen(name) > length * MOST_GROWTH)) {
        free(name);
        name = NULL;
    }
    free(d_in_hand.symbol);
    d_in_hand.allowance = SIZE_MAX;
    return name;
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

static char *put_utf8(char *out, unsigned long character)
{
    const int more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;

    *out++ = (char)((more ? 0xff80U >> more : 0) | character >> 6 * more);
    for (int i = more - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (character >> 6 * i & 0x3f));
    return out;
}

/* In Rust's older symbols, libiberty decodes only the escapes of ASCII, and leaves the rest of an
 * identifier as it is from the first other one. The text only gets shorter. */
static char *finish_rust_escapes(char *name)
{
    static const char codes[][5] = {"$SP$", "$BP$", "$RF$", "$LT$", "$GT$",
                                    "$LP$", "$RP$", "$C$",  ".."};
    static const char *const meanings[] = {"@", "*", "&", "<", ">", "(", ")", ",", "::"};
    char *out = name ? strstr(name, "$u") : NULL;

    for (char *in = out, *end = NULL; in && *in;) {
        const unsigned long character =
            text_starts_with(in, "$u") && isxdigit((uint8_t)in[2]) ? strtoul(in + 2, &end, 16) : 0;
        size_t code = 0;
        while (code < LENGTH(codes) && !text_starts_with(in, codes[code]))
            code++;
        if (character >= ' ' && character <= LAST_CHARACTER && *end == '$') {
            out = put_utf8(out, character);
            in = end + 1;
        } else if (code < LENGTH(codes)) {
            out = mempcpy(out, meanings[code], strlen(meanings[code]));
            in += strlen(codes[code]);
        } else {
            *out++ = *in++;
        }
    }
    if (out)
        *out = '\0';
    return name;
}

char *symbol_demangle(const char *symbol)
{
    if (!symbol_is_mangled(symbol) || strlen(symbol) > LONGEST_SYMBOL)
        return NULL;
    if (is_d(symbol))
        return demangle_d(symbol);
    if (text_starts_with(symbol, "_R") && has_endless_lifetimes(symbol))
        return NULL;
    return symbol_is_cxx(symbol)
               ? demangle_with(cplus_demangle_v3_callback, symbol, DMGL_NO_RECURSE_LIMIT)
               : finish_rust_escapes(demangle_with(rust_demangle_callback, symbol, 0));
}
