#include "views/pruning.h"

#include <string.h>

/* A call that passes this much of its time on to the calls that are shown is only a way there. */
static const double PASSED_ON_SHARE = 0.85;

typedef bool call_test(const struct pruning *pruning, const struct call *call);

static const struct function *function_in(const struct pruning *pruning, const struct call *call)
{
    return &pruning->profile->functions.items[call->function];
}

static bool is_library(const struct pruning *pruning, const struct call *call)
{
    return pruning->libraries && pruning->libraries[call->function];
}

static bool is_own(const struct pruning *pruning, const struct call *call)
{
    return call->function && !is_library(pruning, call) &&
           function_in(pruning, call)->kind != FUNCTION_MARKER;
}

static bool is_generated(const struct pruning *pruning, const struct call *call)
{
    return function_in(pruning, call)->kind == FUNCTION_GENERATED;
}

/* An address says little, and so does a {lambda} or a {{closure}}. */
static bool is_named(const struct pruning *pruning, const struct call *call)
{
    const struct function *function = function_in(pruning, call);

    return function->kind != FUNCTION_UNNAMED && !strchr(function->short_name, '{');
}

static bool is_named_own(const struct pruning *pruning, const struct call *call)
{
    return is_own(pruning, call) && is_named(pruning, call);
}

static bool is_large(const struct pruning *pruning, uint32_t id)
{
    const struct amount total = pruning->calls[id].total;

    return id && total.samples > 0 && total.value >= pruning->least;
}

/* Whether the heaviest path down from a call has `wanted` calls that pass the test. */
static bool has_below(const struct pruning *pruning, const struct call *call, int wanted,
                      call_test *test)
{
    while (wanted > 0 && is_large(pruning, call->first_child)) {
        call = &pruning->calls[call->first_child];
        wanted -= test(pruning, call);
    }
    return wanted == 0;
}

/* Native code on the way from one function of a script to the next. */
static bool is_interpreter(const struct pruning *pruning, const struct path *path)
{
    return path->last_own && is_generated(pruning, path->last_own) &&
           is_library(pruning, path->call) && !is_generated(pruning, path->call) &&
           has_below(pruning, path->call, 1, is_generated);
}

/* What is shown under a call. */
struct brood {
    int count;
    double value;
    const struct call *largest;
};

/* Adds them to `children` too, unless that is NULL. */
static struct brood brood_of(struct pruning *pruning, const struct path *path, path_array *children)
{
    const bool is_inside = path->last_own && is_library(pruning, path->call) &&
                           !(path->follows_own && is_interpreter(pruning, path));
    struct brood brood = {0};

    for (uint32_t id = path->call->first_child; is_large(pruning, id);
         id = pruning->calls[id].next_sibling) {
        const struct call *call = &pruning->calls[id];
        if (is_inside && is_library(pruning, call) && call->total.value < pruning->least_library) {
            pruning->has_cut_a_library = true;
            continue;
        }
        brood.largest = brood.count++ ? brood.largest : call;
        brood.value += call->total.value;
        if (children)
            array_push(children, (struct path){.call = call});
    }
    return brood;
}

void pruning_children(struct pruning *pruning, const struct path *path, path_array *children)
{
    const struct call *call = path->call;

    children->count = 0;
    brood_of(pruning, path, children);
    if (!pruning->libraries)
        return;
    struct path common = {.last_own = is_own(pruning, call) ? call : path->last_own,
                          .follows_own = is_own(pruning, call) ||
                                         (path->follows_own && is_interpreter(pruning, path)),
                          .is_head = children->count > 1 || call == pruning->calls,
                          .named_above =
                              path->named_above + (call->parent && is_named_own(pruning, call))};
    FOR_EACH (child, children) {
        common.call = child->call;
        *child = common;
    }
}

/* Whether the time divides here, or further on in code that has no name to give the fork. */
static bool leads_to_fork(const struct pruning *pruning, const struct call *call)
{
    while (is_large(pruning, call->first_child)) {
        call = &pruning->calls[call->first_child];
        if (is_large(pruning, call->next_sibling))
            return true;
        if (is_named_own(pruning, call))
            break;
    }
    return false;
}

/* A path of callers ends at main, which is no news. The nearest are, and so is each branch. */
static bool is_telling_caller(const struct pruning *pruning, const struct path *path, bool is_terse)
{
    const struct call *call = path->call;

    if (pruning->calls[call->parent].parent == 0)
        return true;
    if (is_named_own(pruning, call))
        return path->is_head || path->named_above < (is_terse ? 1 : 2);
    return path->is_head && !has_below(pruning, call, 1, is_named_own);
}

static bool is_telling_callee(const struct pruning *pruning, const struct path *path, bool is_terse)
{
    const struct call *call = path->call;

    if (is_named_own(pruning, call))
        return (path->is_head && !is_terse) || leads_to_fork(pruning, call) ||
               !has_below(pruning, call, is_terse ? 1 : 2, is_named_own);
    return (is_own(pruning, call) ? !is_terse : path->follows_own) &&
           !has_below(pruning, call, 1, is_own);
}

enum fate pruning_fate(struct pruning *pruning, const struct path *path)
{
    const struct call *call = path->call;
    const bool is_terse = call->total.value < pruning->terse_below;

    if (!pruning->libraries)
        return HAS_ROW;
    if (pruning->is_inverted)
        return is_telling_caller(pruning, path, is_terse) ? HAS_ROW : PRUNED;

    const struct brood brood = brood_of(pruning, path, NULL);
    const bool passes_on = brood.value >= PASSED_ON_SHARE * call->total.value;
    if (brood.count == 0 || (!call->parent && function_in(pruning, call)->kind == FUNCTION_MARKER))
        return HAS_ROW;
    if (brood.count == 1 && passes_on && function_is_state(function_in(pruning, brood.largest)))
        return NAMED_ON_STATE;
    if (is_interpreter(pruning, path))
        return PRUNED;

    const bool keeps_time = !passes_on && call->total.value - brood.value >= pruning->least;
    const bool is_fork = brood.count > 1 && is_named(pruning, call);
    return keeps_time || is_fork || is_telling_callee(pruning, path, is_terse) ? HAS_ROW : PRUNED;
}
