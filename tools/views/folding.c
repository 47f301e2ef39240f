#include "views/folding.h"

#include <string.h>

/* A call that passes this much of its time on to the calls that are shown is only a way there. */
static const double PASSED_ON_SHARE = 0.85;

typedef bool call_test(const struct folding *folding, const struct call *call);

static const struct function *function_in(const struct folding *folding, const struct call *call)
{
    return &folding->profile->functions.items[call->function];
}

static bool is_library(const struct folding *folding, const struct call *call)
{
    return folding->libraries && folding->libraries[call->function];
}

static bool is_own(const struct folding *folding, const struct call *call)
{
    return call->function && !is_library(folding, call) &&
           function_in(folding, call)->kind != FUNCTION_MARKER;
}

static bool is_generated(const struct folding *folding, const struct call *call)
{
    return function_in(folding, call)->kind == FUNCTION_GENERATED;
}

/* An address says little, and so does a {lambda} or a {{closure}}. */
static bool is_named(const struct folding *folding, const struct call *call)
{
    const struct function *function = function_in(folding, call);

    return function->kind != FUNCTION_UNNAMED && !strchr(function->short_name, '{');
}

static bool is_named_own(const struct folding *folding, const struct call *call)
{
    return is_own(folding, call) && is_named(folding, call);
}

static bool is_large(const struct folding *folding, uint32_t id)
{
    const struct amount total = folding->calls[id].total;

    return id && total.samples > 0 && total.ns >= folding->least_ns;
}

/* Whether the heaviest path down from a call has `wanted` calls that pass the test. */
static bool has_below(const struct folding *folding, const struct call *call, int wanted,
                      call_test *test)
{
    while (wanted > 0 && is_large(folding, call->first_child)) {
        call = &folding->calls[call->first_child];
        wanted -= test(folding, call);
    }
    return wanted == 0;
}

/* Native code on the way from one function of a script to the next. */
static bool is_interpreter(const struct folding *folding, const struct path *path)
{
    return path->last_own && is_generated(folding, path->last_own) &&
           is_library(folding, path->call) && !is_generated(folding, path->call) &&
           has_below(folding, path->call, 1, is_generated);
}

/* What is shown under a call. */
struct brood {
    int count;
    double ns;
    const struct call *largest;
};

/* Adds them to `children` too, unless that is NULL. */
static struct brood brood_of(struct folding *folding, const struct path *path, path_array *children)
{
    const bool is_inside = path->last_own && is_library(folding, path->call) &&
                           !(path->follows_own && is_interpreter(folding, path));
    struct brood brood = {0};

    for (uint32_t id = path->call->first_child; is_large(folding, id);
         id = folding->calls[id].next_sibling) {
        const struct call *call = &folding->calls[id];
        if (is_inside && is_library(folding, call) && call->total.ns < folding->least_library_ns) {
            folding->has_cut_a_library = true;
            continue;
        }
        brood.largest = brood.count++ ? brood.largest : call;
        brood.ns += call->total.ns;
        if (children)
            array_push(children, (struct path){.call = call});
    }
    return brood;
}

void folding_children(struct folding *folding, const struct path *path, path_array *children)
{
    const struct call *call = path->call;

    children->count = 0;
    brood_of(folding, path, children);
    if (!folding->libraries)
        return;
    struct path common = {.last_own = is_own(folding, call) ? call : path->last_own,
                          .follows_own = is_own(folding, call) ||
                                         (path->follows_own && is_interpreter(folding, path)),
                          .is_head = children->count > 1 || call == folding->calls,
                          .named_above =
                              path->named_above + (call->parent && is_named_own(folding, call))};
    FOR_EACH (child, children) {
        common.call = child->call;
        *child = common;
    }
}

/* Whether the time divides here, or further on in code that has no name to give the fork. */
static bool leads_to_fork(const struct folding *folding, const struct call *call)
{
    while (is_large(folding, call->first_child)) {
        call = &folding->calls[call->first_child];
        if (is_large(folding, call->next_sibling))
            return true;
        if (is_named_own(folding, call))
            break;
    }
    return false;
}

/* A path of callers ends at main, which is no news. The nearest are, and so is each branch. */
static bool is_telling_caller(const struct folding *folding, const struct path *path, bool is_terse)
{
    const struct call *call = path->call;

    if (folding->calls[call->parent].parent == 0)
        return true;
    if (is_named_own(folding, call))
        return path->is_head || path->named_above < (is_terse ? 1 : 2);
    return path->is_head && !has_below(folding, call, 1, is_named_own);
}

static bool is_telling_callee(const struct folding *folding, const struct path *path, bool is_terse)
{
    const struct call *call = path->call;

    if (is_named_own(folding, call))
        return (path->is_head && !is_terse) || leads_to_fork(folding, call) ||
               !has_below(folding, call, is_terse ? 1 : 2, is_named_own);
    return (is_own(folding, call) ? !is_terse : path->follows_own) &&
           !has_below(folding, call, 1, is_own);
}

enum fate folding_fate(struct folding *folding, const struct path *path)
{
    const struct call *call = path->call;
    const bool is_terse = call->total.ns < folding->terse_below_ns;

    if (!folding->libraries)
        return HAS_ROW;
    if (folding->is_inverted)
        return is_telling_caller(folding, path, is_terse) ? HAS_ROW : FOLDED;

    const struct brood brood = brood_of(folding, path, NULL);
    const bool passes_on = brood.ns >= PASSED_ON_SHARE * call->total.ns;
    if (brood.count == 0)
        return HAS_ROW;
    if (brood.count == 1 && passes_on && function_is_state(function_in(folding, brood.largest)))
        return NAMED_ON_STATE;
    if (is_interpreter(folding, path))
        return FOLDED;

    const bool keeps_time = !passes_on && call->total.ns - brood.ns >= folding->least_ns;
    const bool is_fork = brood.count > 1 && is_named(folding, call);
    return keeps_time || is_fork || is_telling_callee(folding, path, is_terse) ? HAS_ROW : FOLDED;
}
