#include "model/function_name.h"

#include <fnmatch.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "format/sink.h"

/* Just past the bracket that closes the one at `text`, or NULL. */
static const char *skip_brackets(const char *text)
{
    int round = 0, angled = 0;

    do {
        if (*text == '\0')
            return NULL;
        round += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
        if (round == 0)
            angled += (*text == '<') - (*text == '>' && text[-1] != '-');
        text++;
    } while (round > 0 || angled > 0);
    return text;
}

/* The length of "operator<<", "operator()" or "operator new" at `text`, or 0. */
static size_t operator_length(const char *text)
{
    if (!text_starts_with(text, "operator"))
        return 0;
    const char *sign = text + strlen("operator");
    const size_t length = text_starts_with(sign, "()") ? 2
                          : *sign == ' '               ? strcspn(sign, "(<")
                                                       : strspn(sign, "<>=!+-*/%&|^~[],");
    return length ? (size_t)(sign - text) + length : 0;
}

static const char *skip_qualifiers(const char *text)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};

    for (size_t i = 0; i < LENGTH(qualifiers); i++) {
        if (text_starts_with(text, qualifiers[i]))
            text += strlen(qualifiers[i]);
    }
    return text;
}

/* Of "<a::Type<T> as b::Trait>", copies "a::Type" and returns what follows. NULL if the type is no
 * such path, and so would say too little alone. */
static const char *shorten_rust_type(struct sink *out, const char *text)
{
    const struct bytes path = {text + 1, strcspn(text + 1, "<> ([&*")};

    if (!memchr(path.data, ':', path.size) || !skip_brackets(text))
        return NULL;
    sink_bytes(out, path);
    return skip_brackets(text);
}

/* Copies or skips one piece of a C++ or Rust name, and returns the rest; NULL if it is neither. */
static const char *shorten_piece(struct sink *out, const char *text)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const bool starts_word = out->size == 0 || out->data[out->size - 1] == ':';
    const char *end = text + (starts_word ? operator_length(text) : 0);

    if (end > text) {
        sink_bytes(out, (struct bytes){text, (size_t)(end - text)});
        return end + (*end == ' ');
    }
    if (text_starts_with(text, anonymous))
        return text + strlen(anonymous);
    if (text_starts_with(text, "[abi:"))
        return strchr(text, ']') ? strchr(text, ']') + 1 : NULL;
    if (text_starts_with(text, "::<"))
        return skip_brackets(text + 2);
    if (*text == '(' || (*text == '<' && !starts_word))
        return (end = skip_brackets(text)) ? skip_qualifiers(end) : NULL;

    if (*text == '<' && out->size == 0 && (end = shorten_rust_type(out, text)))
        return end;

    /* A closure's "{lambda(int)#1}" is kept whole, and so is Rust's "<T as Trait>". */
    end = *text == '<' || *text == '{' ? skip_brackets(text) : text + 1;
    if (*text == ' ')
        out->size = 0; /* all before it was the return type */
    else if (end)
        sink_bytes(out, (struct bytes){text, (size_t)(end - text)});
    return end;
}

struct short_name function_short_name(const struct function *function)
{
    const char *rest = function->name;
    struct short_name name;
    struct sink out = sink_over(name.text, sizeof name.text - 1);

    /* Go's main.(*T).f, Python's <module> and "a name (with spaces)" are short already. */
    if (function->kind == FUNCTION_NATIVE && !strstr(rest, ".(") && strpbrk(rest, "<(") &&
        (*function->symbol || strstr(rest, "::"))) {
        while (rest && *rest)
            rest = shorten_piece(&out, rest);
    }
    if (!rest || out.size == 0 || out.failed)
        snprintf(name.text, sizeof name.text, "%s", function->name);
    else
        name.text[out.size] = '\0';
    return name;
}

static bool is_whole_name(const struct function *function, const char *typed)
{
    return strcmp(function->name, typed) == 0 || strcmp(function->symbol, typed) == 0;
}

static bool is_short_name(const struct function *function, const char *typed)
{
    return strcmp(function_short_name(function).text, typed) == 0;
}

static bool is_end_of_name(const struct function *function, const char *typed)
{
    const struct short_name name = function_short_name(function);

    return text_ends_with(name.text, typed) && strlen(name.text) > strlen(typed) &&
           strchr(":.", name.text[strlen(name.text) - strlen(typed) - 1]);
}

static bool is_pattern(const struct function *function, const char *typed)
{
    return strpbrk(typed, "*?") && (fnmatch(typed, function->name, 0) == 0 ||
                                    fnmatch(typed, function_short_name(function).text, 0) == 0);
}

/* The whole name has other types in it, so "std::*" would take in all that return one. */
static bool is_narrow_pattern(const struct function *function, const char *typed)
{
    return strpbrk(typed, "<(")
               ? is_pattern(function, typed)
               : strpbrk(typed, "*?") && fnmatch(typed, function_short_name(function).text, 0) == 0;
}

static bool offer_nearest(const struct profile *profile, const char *typed)
{
    struct guess guess = {.typed = typed};
    struct arena names = {0};

    FOR_EACH (function, &profile->functions) {
        const struct short_name name = function_short_name(function);
        const char *copy = arena_copy(&names, name.text, strlen(name.text));
        guess_consider(&guess, copy);
        if (strrchr(copy, ':'))
            guess_consider(&guess, strrchr(copy, ':') + 1);
    }
    complain("no function in the profile is called %s%s", typed,
             guess.best ? guess_phrase(&guess, "").text : "; `sampler report --flat` lists them");
    arena_free(&names);
    return false;
}

typedef bool name_test(const struct function *function, const char *typed);

static bool find(const struct profile *profile, const char *typed, name_test *last, bool *flags)
{
    name_test *const tests[] = {is_whole_name, is_short_name, is_end_of_name, last};
    bool found = false;

    for (size_t test = 0; test < LENGTH(tests) && *typed && !found; test++) {
        for (size_t id = 1; id < profile->functions.count; id++) {
            if (tests[test](&profile->functions.items[id], typed))
                found = flags[id] = true;
        }
    }
    return found;
}

bool function_find(const struct profile *profile, const char *typed, bool *flags)
{
    return find(profile, typed, is_pattern, flags) || offer_nearest(profile, typed);
}

bool function_match(const struct profile *profile, const char *typed, bool *flags)
{
    return find(profile, typed, is_narrow_pattern, flags);
}

bool name_is_state(const char *typed)
{
    static const char *const states[] = {NAME_KERNEL, NAME_PAGE_FAULT, NAME_WAITING, NAME_RUNNABLE,
                                         NAME_STOPPED};

    for (size_t i = 0; i < LENGTH(states); i++) {
        if (strcmp(typed, states[i]) == 0)
            return true;
    }
    return false;
}
