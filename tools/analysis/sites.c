#include "analysis/sites.h"

#include "base/pattern.h"
#include "model/hiding.h"

/* A wrong guess costs little, since a site names its callee too. */
#define WRAPPER_NAMES                                                                              \
    "alloc([^a]|$)|allocate$|strn?dup|(^|[_:.]|un|rd|wr)lock$|mutex.?(enter|leave)|^__(enter|"     \
    "exit)__$"

/* For each function, 0 until it has been judged. */
enum role { UNJUDGED, WRAPPER, CALLER };

struct finder {
    const struct profile *profile;
    const bool *libraries;
    regex_t wrappers;
    uint8_t *roles;
};

/* One with no name may be a wrapper, and says nothing if it is not. */
static bool is_wrapper(struct finder *finder, uint32_t id)
{
    const struct function *function = &finder->profile->functions.items[id];

    if (finder->roles[id] == UNJUDGED)
        finder->roles[id] =
            function->kind == FUNCTION_UNNAMED || function_is_allocator(function) ||
                    regexec(&finder->wrappers, function->short_name, 0, NULL, 0) == 0
                ? WRAPPER
                : CALLER;
    return finder->roles[id] == WRAPPER;
}

/* Its place among the frames. With no better one, that is the innermost own code, or just the
 * innermost. */
static size_t find_site(struct finder *finder, const id_array *frames)
{
    const struct profile *profile = finder->profile;
    size_t first_own = frames->count;

    for (size_t at = 0; at < frames->count; at++) {
        const uint32_t function = profile->frames.items[frames->items[at]].function;
        const bool is_own = !finder->libraries[function] &&
                            profile->functions.items[function].kind != FUNCTION_MARKER;
        if (is_own && !is_wrapper(finder, function))
            return at;
        if (is_own && at < first_own)
            first_own = at;
    }
    return first_own < frames->count ? first_own : 0;
}

static int larger_first(const void *a, const void *b, void *unused)
{
    const struct site *first = a, *second = b;

    (void)unused;
    return first->amount.value != second->amount.value
               ? ORDER(second->amount.value, first->amount.value)
               : ORDER(first->function, second->function);
}

site_table sites_of(const struct profile *profile, struct tallies tallies, const bool *libraries)
{
    struct finder finder = {profile, libraries, .roles = NULL};
    site_table sites = {0};
    id_array frames = {0};

    if (!pattern_compile(&finder.wrappers, WRAPPER_NAMES, REG_ICASE | REG_NOSUB))
        return sites;
    finder.roles = allocate(profile->functions.count, sizeof *finder.roles);
    FOR_EACH (tally, &tallies) {
        profile_frames(profile, tally->stack, &frames);
        if (frames.count == 0)
            continue;
        const size_t at = find_site(&finder, &frames);
        const struct frame *frame = &profile->frames.items[frames.items[at]];
        const struct site key = {frame->file, frame->function, .line = frame->line};
        const uint32_t id = table_intern(&sites, &key, line);
        struct site *site = &sites.items[id];

        amount_add(&site->amount, tally->amount);
        if (tally->amount.value > site->largest) {
            site->largest = tally->amount.value;
            site->callee = at ? profile->frames.items[frames.items[at - 1]].function : 0;
            if (function_is_allocator(&profile->functions.items[site->callee]))
                site->callee = 0;
        }
    }
    array_sort(&sites, larger_first, NULL);
    array_free(&frames);
    free(finder.roles);
    regfree(&finder.wrappers);
    return sites;
}
