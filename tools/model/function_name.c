#include "model/function_name.h"

#include <fnmatch.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "model/name_text.h"
#include "model/name_tree.h"

enum { LONGEST_SHORT_NAME = 4096 };

/* Go's main.(*T).f, Python's <module> and "a name (with spaces)" are short already. */
static bool may_be_long(const struct function *function)
{
    return function->kind == FUNCTION_NATIVE && !strstr(function->name, ".(") &&
           strpbrk(function->name, "<(") && (*function->symbol || strstr(function->name, "::"));
}

const char *function_shorten(struct profile *profile, const struct function *function)
{
    char text[LONGEST_SHORT_NAME];
    struct sink out = sink_over(text, sizeof text);

    if (name_tree_shorten(&out, function->name, function->symbol))
        return profile_bytes(profile, sink_contents(&out));
    out = sink_over(text, sizeof text);
    return may_be_long(function) && name_text_shorten(&out, function->name, 0)
               ? profile_bytes(profile, sink_contents(&out))
               : function->name;
}

/* A folded frame may have had more after its symbol, which is then after its name too. */
static bool is_whole_name(const struct function *function, const char *typed)
{
    return strcmp(function->name, typed) == 0 ||
           (*function->symbol && text_starts_with(typed, function->symbol) &&
            text_ends_with(function->name, typed + strlen(function->symbol)));
}

static bool has_form(const struct function *function, const char *typed, unsigned parts)
{
    char text[LONGEST_SHORT_NAME];
    struct sink out = sink_over(text, sizeof text);

    return name_text_shorten(&out, function->name, parts) &&
           bytes_spell(sink_contents(&out), typed);
}

bool function_may_have_suffix(const struct function *function)
{
    return function->short_name != function->name && !text_starts_with(function->symbol, "_D");
}

/* Whether `typed` is at `start`, with nothing after it but such a suffix. */
static bool is_rest(const struct function *function, const char *start, const char *typed)
{
    const char *rest = text_starts_with(start, typed) ? start + strlen(typed) : NULL;

    return rest && (!*rest || (strchr(". ", *rest) && function_may_have_suffix(function)));
}

static bool is_short_name(const struct function *function, const char *typed)
{
    return is_rest(function, function->short_name, typed);
}

/* What a view shows of a name depends on the other functions, so each form is taken. */
static bool is_shown_name(const struct function *function, const char *typed)
{
    return strcmp(function->shown_name, typed) == 0 ||
           (text_starts_with(typed, function->short_name) &&
            strcmp(typed + strlen(function->short_name),
                   phrase_of(" (%s)", text_base_name(function->file)).text) == 0) ||
           (strpbrk(typed, "<(") &&
            (has_form(function, typed, WITH_TEMPLATE_ARGUMENTS) ||
             has_form(function, typed, WITH_PARAMETERS) ||
             has_form(function, typed, WITH_TEMPLATE_ARGUMENTS | WITH_PARAMETERS)));
}

static bool is_end_of_name(const struct function *function, const char *typed)
{
    const char *ends = function->short_name != function->name ? ":. " : ":.";

    for (const char *at = function->short_name; (at = strpbrk(at, ends));) {
        if (is_rest(function, ++at, typed))
            return true;
    }
    return false;
}

static bool is_pattern(const struct function *function, const char *typed)
{
    return strpbrk(typed, "*?") && (fnmatch(typed, function->name, 0) == 0 ||
                                    fnmatch(typed, function->short_name, 0) == 0 ||
                                    fnmatch(typed, function->shown_name, 0) == 0);
}

/* The whole name has other types in it, so "std::*" would take in all that return one. */
static bool is_narrow_pattern(const struct function *function, const char *typed)
{
    return strpbrk(typed, "<(")
               ? is_pattern(function, typed)
               : strpbrk(typed, "*?") && fnmatch(typed, function->short_name, 0) == 0;
}

const char *name_advice(const char *typed)
{
    if (strchr(typed, '|') && !strstr(typed, "operator"))
        return "; a name is not a regular expression: for either of two, repeat the option, as in "
               "--focus malloc --focus free";
    if (strstr(typed, ".*") || *typed == '^' || text_ends_with(typed, "$"))
        return "; a name is not a regular expression: * stands for any text, and ? for one "
               "character";
    return NULL;
}

static bool offer_nearest(const struct profile *profile, const char *typed)
{
    struct guess guess = {.typed = typed};

    FOR_EACH (function, &profile->functions) {
        guess_consider(&guess, function->short_name);
        if (strrchr(function->short_name, ':'))
            guess_consider(&guess, strrchr(function->short_name, ':') + 1);
    }
    complain("no function in the profile is called %s%s", typed,
             name_advice(typed) ? name_advice(typed)
             : guess.best       ? guess_phrase(&guess, "").text
                                : "; `sampler report --flat` lists them");
    return false;
}

typedef bool name_test(const struct function *function, const char *typed);

static bool find(const struct profile *profile, const char *typed, name_test *last, bool *flags)
{
    name_test *const tests[] = {is_whole_name, is_short_name, is_shown_name, is_end_of_name, last};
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
    static const char *const states[] = {NAME_KERNEL,   NAME_PAGE_FAULT, NAME_WAITING,
                                         NAME_RUNNABLE, NAME_STOPPED,    NAME_GIL};

    for (size_t i = 0; i < LENGTH(states); i++) {
        if (strcmp(typed, states[i]) == 0)
            return true;
    }
    return false;
}
