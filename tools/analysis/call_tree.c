#include "analysis/call_tree.h"

#include <string.h>

#include "base/text.h"

/* In place of a call's id: the stack goes on below that call, in calls that are left out. */
#define GOES_ON UINT32_C(0x80000000)

struct builder {
    const struct profile *profile;
    struct tree_shape shape;
    call_tree tree;
    uint32_t *call_of_stack; /* once it is placed, so that each is walked once */
    double *most;            /* see bound_totals; NULL if no call is to be left out */
    id_array stacks, frames; /* scratch */
};

static bool is_start_up(const struct function *function)
{
    static const char *const names[] = {"_start", "clone", "clone3", "start_thread"};
    const bool in_libc = text_starts_with(function->module, "libc.so");

    for (size_t i = 0; i < LENGTH(names); i++) {
        if (strcmp(function->name + (in_libc ? 2 * text_starts_with(function->name, "__") : 0),
                   names[i]) == 0)
            return true;
    }
    return text_starts_with(function->name, "__libc_start_") ||
           text_starts_with(function->module, "libsampler.so") ||
           (in_libc &&
            (function->kind == FUNCTION_UNNAMED || strcmp(function->name, "thread_start") == 0));
}

/* Own code is put under the first of the library calls that lead to it, or at the top if they start
 * there. */
static uint32_t anchor_of(const struct builder *builder, uint32_t id)
{
    const struct call *call = &builder->tree.items[id],
                      *parent = &builder->tree.items[call->parent];
    const struct tree_shape *shape = &builder->shape;

    if (!shape->libraries[call->function] || (call->parent == 0 && shape->roots))
        return id;
    const bool follows_library =
        shape->libraries[parent->function] && (parent->parent || !shape->roots);
    return call->parent == 0 || follows_library ? parent->anchor : id;
}

/* Whether the call is the root, or a marker that stands for one, such as [GC]. */
static bool is_at_top(const struct builder *builder, uint32_t id)
{
    const struct call *call = &builder->tree.items[id];

    return id == 0 || (call->parent == 0 &&
                       builder->profile->functions.items[call->function].kind == FUNCTION_MARKER);
}

/* The call that is reached from `parent` by one more frame. */
static uint32_t descend(struct builder *builder, uint32_t parent, uint32_t frame_id)
{
    const struct frame *frame = &builder->profile->frames.items[frame_id];
    const struct tree_shape *shape = &builder->shape;
    const uint32_t caller = parent;
    const bool is_library = shape->libraries && shape->libraries[frame->function];

    if (shape->libraries && !is_library &&
        function_of(builder->profile, frame_id)->kind != FUNCTION_MARKER)
        parent = builder->tree.items[parent].anchor;
    /* A small call of a library may yet lead to a large one of own code. */
    if (parent && !is_library && builder->most && builder->most[frame->function] < shape->least)
        return parent | GOES_ON;
    if (parent == 0 && shape->roots && !shape->roots[frame->function])
        return 0;
    if (shape->hides_start_up && is_at_top(builder, parent) &&
        is_start_up(function_of(builder->profile, frame_id)))
        return parent;
    if (shape->joins_recursion && builder->tree.items[parent].function == frame->function)
        return parent;

    const struct call call = {.parent = parent, .function = frame->function, .is_inlined = true};
    uint32_t id = builder->tree.items[parent].first_child;

    /* Most calls have one child, which then needs no hashing. */
    if (id == 0) {
        id = builder->tree.items[parent].first_child = (uint32_t)builder->tree.count;
        array_push(&builder->tree, call);
    } else if (builder->tree.items[id].function != call.function) {
        id = table_intern(&builder->tree, &call, function);
    }
    builder->tree.items[id].is_inlined &= frame->inlined_into != 0;
    builder->tree.items[id].is_bridged |= parent && parent != caller;
    if (shape->libraries)
        builder->tree.items[id].anchor = anchor_of(builder, id);
    return id;
}

/* The same for a location's innermost frame and all that it is inlined into. */
static uint32_t descend_inlined(struct builder *builder, uint32_t call, uint32_t frame)
{
    builder->frames.count = 0;
    for (; frame; frame = builder->profile->frames.items[frame].inlined_into)
        array_push(&builder->frames, frame);
    while (builder->frames.count > 0 && !(call & GOES_ON))
        call = descend(builder, call, builder->frames.items[--builder->frames.count]);
    return call;
}

static uint32_t place_inverted(struct builder *builder, uint32_t stack)
{
    uint32_t call = 0;

    profile_frames(builder->profile, stack, &builder->frames);
    for (size_t i = 0; i < builder->frames.count && !(call & GOES_ON); i++)
        call = descend(builder, call, builder->frames.items[i]);
    return call;
}

static uint32_t place(struct builder *builder, uint32_t stack)
{
    const struct profile *profile = builder->profile;

    for (; stack && !builder->call_of_stack[stack]; stack = profile->stacks.items[stack].caller)
        array_push(&builder->stacks, stack);
    uint32_t call = builder->call_of_stack[stack];
    while (builder->stacks.count > 0) {
        stack = builder->stacks.items[--builder->stacks.count];
        if (!(call & GOES_ON))
            call = descend_inlined(builder, call, leaf_of(profile, stack));
        builder->call_of_stack[stack] = call;
    }
    return call;
}

static int smaller_call_first(const void *a, const void *b, void *tree)
{
    const struct call *calls = tree;
    const unsigned first = *(const unsigned *)a, second = *(const unsigned *)b;
    const int order = ORDER(calls[first].total.value, calls[second].total.value);

    return order ? order : ORDER(second, first);
}

static void sum_and_link(call_tree *tree)
{
    id_array order = {0};

    for (uint32_t id = (uint32_t)tree->count - 1; id > 0; id--) {
        struct call *call = &tree->items[id], *parent = &tree->items[call->parent];
        amount_add(&call->total, call->self);
        amount_add(&parent->total, call->total);
        /* An only child is linked already. The oldest of several comes here last. */
        if (parent->first_child != id) {
            parent->first_child = 0;
            array_push(&order, id);
        }
    }
    array_sort(&order, smaller_call_first, tree->items);
    FOR_EACH (id, &order) {
        struct call *parent = &tree->items[tree->items[*id].parent];
        tree->items[*id].next_sibling = parent->first_child;
        parent->first_child = *id;
    }
    array_free(&order);
}

/* For each function, a figure that none of its calls can pass: its total, with recursion counted
 * again and again. */
static double *bound_totals(const struct profile *profile, struct tallies tallies)
{
    double *of_stack = allocate(profile->stacks.count, sizeof *of_stack);
    double *of_location = allocate(profile->locations.count, sizeof *of_location);
    double *of_function = allocate(profile->functions.count, sizeof *of_function);

    FOR_EACH (tally, &tallies)
        of_stack[tally->stack] += tally->amount.value;
    for (size_t id = profile->stacks.count - 1; id > 0; id--) {
        of_stack[profile->stacks.items[id].caller] += of_stack[id];
        of_location[profile->stacks.items[id].location] += of_stack[id];
    }
    for (size_t id = 1; id < profile->locations.count; id++) {
        for (uint32_t frame = profile->locations.items[id].frame; frame;
             frame = profile->frames.items[frame].inlined_into)
            of_function[profile->frames.items[frame].function] += of_location[id];
    }
    free(of_stack);
    free(of_location);
    return of_function;
}

call_tree call_tree_of(const struct profile *profile, struct tallies tallies,
                       struct tree_shape shape)
{
    struct builder builder = {.profile = profile,
                              .shape = shape,
                              .most = shape.least > 0 ? bound_totals(profile, tallies) : NULL,
                              .call_of_stack = allocate(profile->stacks.count, sizeof(uint32_t))};

    array_push(&builder.tree, (struct call){0});
    FOR_EACH (tally, &tallies) {
        const uint32_t call = (shape.is_inverted ? place_inverted : place)(&builder, tally->stack);
        if (call & GOES_ON)
            amount_add(&builder.tree.items[call & ~GOES_ON].total, tally->amount);
        else if (call)
            amount_add(&builder.tree.items[call].self, tally->amount);
    }
    sum_and_link(&builder.tree);
    free(builder.call_of_stack);
    free(builder.most);
    array_free(&builder.stacks);
    array_free(&builder.frames);
    return builder.tree;
}

static int hotter_function_first(const void *a, const void *b, void *functions)
{
    const struct function_total *first = a, *second = b;
    const struct function *names = functions;

    if (first->self.value != second->self.value)
        return ORDER(second->self.value, first->self.value);
    if (first->total.value != second->total.value)
        return ORDER(second->total.value, first->total.value);
    return strcmp(names[first->function].name, names[second->function].name);
}

function_totals function_totals_of(const struct profile *profile, struct tallies tallies)
{
    call_tree tree = call_tree_of(profile, tallies, (struct tree_shape){0});
    TABLE(struct function_total) rows = {0};
    unsigned *row_of_call = allocate(tree.count, sizeof *row_of_call);
    unsigned *times_on_path = allocate(tree.count, sizeof *times_on_path);

    /* Depth first, so as to know whether a function is already on the path. */
    for (uint32_t id = tree.items[0].first_child; id;) {
        const struct call *call = &tree.items[id];
        const struct function_total blank = {.function = call->function};
        const uint32_t row = row_of_call[id] = table_intern(&rows, &blank, function);

        amount_add(&rows.items[row].self, call->self);
        if (times_on_path[row]++ == 0)
            amount_add(&rows.items[row].total, call->total);
        uint32_t next = call->first_child;
        for (; !next && id; id = tree.items[id].parent) {
            times_on_path[row_of_call[id]]--;
            next = tree.items[id].next_sibling;
        }
        id = next;
    }
    free(row_of_call);
    free(times_on_path);
    table_free(&tree);
    free(rows.index.slots);
    array_sort(&rows, hotter_function_first, profile->functions.items);
    return (function_totals){rows.items, rows.count, rows.capacity};
}

static int by_total_then_self(const void *a, const void *b, void *unused)
{
    const struct function_total *first = a, *second = b;

    (void)unused;
    if (first->total.value != second->total.value)
        return ORDER(second->total.value, first->total.value);
    return first->self.value != second->self.value ? ORDER(second->self.value, first->self.value)
                                                   : ORDER(first->function, second->function);
}

void function_totals_rank(function_totals *rows, struct ranking ranking)
{
    if (ranking.is_by_total)
        array_sort(rows, by_total_then_self, NULL);
    if (ranking.most_rows > 0 && rows->count > (size_t)ranking.most_rows)
        rows->count = (size_t)ranking.most_rows;
}
