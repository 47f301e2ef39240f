#include "model/hiding.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "model/function_name.h"
#include "model/interpreter_frames.h"
#include "model/own_code.h"

/* "libc", "libc.so" and "libc.so.6" all mean the last. */
static bool is_module_meant(const char *typed, const char *module)
{
    const char *rest = text_starts_with(module, typed) ? module + strlen(typed) : NULL;

    return *module &&
           (fnmatch(typed, module, 0) == 0 || (rest && (!*rest || text_starts_with(rest, ".so") ||
                                                        (*rest == '.' && strstr(typed, ".so")))));
}

/* Whether the pattern matches the path, or some whole parts of it: a folder, a file, a jar. */
static bool is_path_meant(const char *typed, const char *path)
{
    for (const char *part = path; *part; part += strcspn(part + 1, "/") + 1) {
        if (fnmatch(typed, part + (*part == '/' && *typed != '/'), FNM_LEADING_DIR) == 0)
            return true;
        if (*typed == '/')
            break;
    }
    return false;
}

/* A folder may be typed as the shell completes it, and a jar ends in "!" in a path. */
static bool match_paths(const struct profile *profile, const char *typed, bool *flags)
{
    const size_t start = text_starts_with(typed, "./") ? 2 : 0, size = strlen(typed + start);
    char *pattern = allocate(size + 2, 1);
    bool *modules = allocate(profile->modules.count, sizeof *modules);
    bool found = false;

    stpcpy(mempcpy(pattern, typed + start, size - (size > 1 && text_ends_with(typed, "/"))),
           text_ends_with(typed, ".jar") ? "!" : "");
    for (size_t id = 1; id < profile->modules.count; id++)
        modules[id] = strchr(typed, '/') && is_path_meant(pattern, profile->modules.items[id].path);
    FOR_EACH (location, &profile->locations) {
        for (uint32_t frame = location->frame; frame && modules[location->module];
             frame = profile->frames.items[frame].inlined_into)
            found = flags[profile->frames.items[frame].function] = true;
    }
    FOR_EACH (frame, &profile->frames) {
        const char *file = profile->functions.items[frame->function].file;
        if (*pattern && is_path_meant(pattern, *file ? file : frame->file))
            found = flags[frame->function] = true;
    }
    free(modules);
    free(pattern);
    return found;
}

/* It is no error to match nothing: one side of a diff may lack what the other has. */
static void match_pattern(struct profile *profile, const char *typed, bool *flags)
{
    struct guess guess = {.typed = typed};
    bool found = function_match(profile, typed, flags);

    for (size_t id = 1; id < profile->functions.count; id++) {
        const struct function *function = &profile->functions.items[id];
        if (is_module_meant(typed, function->module) || is_module_meant(typed, function->binary))
            found = flags[id] = true;
    }
    /* A function's name must not also take in a folder that happens to share it. */
    if (!found || strchr(typed, '/'))
        found |= match_paths(profile, typed, flags);
    if (found || name_is_state(typed))
        return;
    FOR_EACH (function, &profile->functions) {
        guess_consider(&guess, function->name);
        guess_consider(&guess, function->module);
    }
    profile_warn(profile, "--hide %s matches no function, module or path%s", typed,
                 name_advice(typed)          ? name_advice(typed)
                 : guess.best && *guess.best ? guess_phrase(&guess, "").text
                 : strchr(typed, '*')        ? ""
                                             : "; * stands for the rest of a name");
}

static bool spare(const struct profile *profile, const char *typed, bool *hidden)
{
    bool *spared = allocate(profile->functions.count, sizeof *spared);
    const bool found = function_find(profile, typed, spared);

    for (size_t id = 1; id < profile->functions.count; id++)
        hidden[id] &= !spared[id];
    free(spared);
    return found;
}

/* For each location, the one that has only its visible frames, or 0 if it has none. */
static uint32_t *visible_locations(struct profile *profile, const bool *hidden)
{
    const size_t frame_count = profile->frames.count, location_count = profile->locations.count;
    uint32_t *frames = allocate(frame_count, sizeof *frames);
    uint32_t *locations = allocate(location_count, sizeof *locations);

    /* A frame is made after the one that it is inlined into. */
    for (size_t id = 1; id < frame_count; id++) {
        struct frame frame = profile->frames.items[id];
        frame.inlined_into = frames[frame.inlined_into];
        frames[id] = hidden[frame.function] ? frame.inlined_into : profile_frame(profile, frame);
    }
    for (uint32_t id = 1; id < location_count; id++) {
        struct location location = profile->locations.items[id];
        const bool is_whole = frames[location.frame] == location.frame;
        location.frame = frames[location.frame];
        if (location.frame)
            locations[id] = is_whole ? id : profile_location(profile, location);
    }
    free(frames);
    return locations;
}

static uint32_t hidden_stack(struct profile *profile)
{
    return profile_stack(profile, 0, profile_named_location(profile, NAME_HIDDEN));
}

/* Returns the new id of each old stack. With `chosen`, only those stacks change; a chosen stack's
 * callees are chosen too. */
static uint32_t *replace_stacks(struct profile *profile, const uint32_t *locations,
                                const bool *chosen)
{
    __typeof__(profile->stacks) old = profile->stacks;
    uint32_t *ids = allocate(old.count, sizeof *ids);

    memset(&profile->stacks, 0, sizeof old);
    array_push(&profile->stacks, (struct stack){0});
    for (size_t id = 1; id < old.count; id++) {
        const uint32_t location = locations[old.items[id].location];
        const uint32_t frame = profile->locations.items[location].frame;
        uint32_t caller = ids[old.items[id].caller];
        if (!caller && old.items[id].caller && function_is_state(function_of(profile, frame)))
            caller = hidden_stack(profile);
        ids[id] = location ? profile_stack(profile, caller, location) : caller;
    }
    for (size_t id = 1; chosen && id < old.count; id++) {
        if (!chosen[id])
            ids[id] = profile_stack(profile, ids[old.items[id].caller], old.items[id].location);
    }
    table_free(&old);
    return ids;
}

static void move_samples(struct profile *profile, const uint32_t *stacks)
{
    __typeof__(profile->tallies) old = profile->tallies;

    memset(&profile->tallies, 0, sizeof old);
    FOR_EACH (tally, &old) {
        struct tally key = *tally;
        key.stack = stacks[key.stack] ? stacks[key.stack] : hidden_stack(profile);
        key.amount = (struct amount){0};
        const uint32_t id = table_intern(&profile->tallies, &key, slice);
        amount_add(&profile->tallies.items[id].amount, tally->amount);
    }
    FOR_EACH (sample, &profile->samples)
        sample->stack = stacks[sample->stack] ? stacks[sample->stack] : hidden_stack(profile);
    table_free(&old);
}

static void hide_functions(struct profile *profile, const bool *hidden, const bool *chosen_stacks)
{
    uint32_t *locations = visible_locations(profile, hidden);
    uint32_t *stacks = replace_stacks(profile, locations, chosen_stacks);

    move_samples(profile, stacks);
    free(stacks);
    free(locations);
}

/* Frees `hidden`. */
static void hide_unless_spared(struct profile *profile, const struct hiding *hiding, bool *hidden,
                               const bool *chosen_stacks)
{
    bool *spared = allocate(profile->functions.count, sizeof *spared);

    if (hiding->spared)
        function_match(profile, hiding->spared, spared);
    for (size_t id = 1; id < profile->functions.count; id++)
        hidden[id] &= !spared[id];
    hide_functions(profile, hidden, chosen_stacks);
    free(spared);
    free(hidden);
}

void hide_interpreter(struct profile *profile, const struct hiding *hiding)
{
    bool *stacks = hiding->shows_interpreter ? NULL : stacks_with_python(profile);

    if (stacks)
        hide_unless_spared(profile, hiding, interpreter_functions(profile), stacks);
    free(stacks);
}

bool function_is_allocator(const struct function *function)
{
    static const char *const patterns[] = {"operator new*",
                                           "@(m|c|re)alloc",
                                           "reallocarray",
                                           "@(std|__gnu_cxx)::*allocator*::allocate*",
                                           "std::*__libcpp_@(allocate|operator_new)",
                                           "?(__rustc::)__@(rust|rdl|rg)_?(re)alloc*",
                                           "alloc::alloc::*",
                                           "<alloc::alloc::Global as *",
                                           "std::sys::*alloc::*",
                                           "?(_)Py@(Mem|Object)_?(Raw)@(M|C|Re)alloc"};

    for (size_t i = 0; i < LENGTH(patterns); i++) {
        if (fnmatch(patterns[i], function->short_name, FNM_EXTMATCH) == 0)
            return true;
    }
    return false;
}

void hide_allocators(struct profile *profile, const struct hiding *hiding)
{
    bool *hidden = allocate(profile->functions.count, sizeof *hidden);

    for (size_t id = 1; id < profile->functions.count; id++)
        hidden[id] = function_is_allocator(&profile->functions.items[id]);
    hide_unless_spared(profile, hiding, hidden, NULL);
}

bool hide_frames(struct profile *profile, const struct hiding *hiding)
{
    bool *hidden = hiding->hides_libraries ? library_functions(profile)
                                           : allocate(profile->functions.count, sizeof *hidden);

    FOR_EACH (typed, &hiding->patterns)
        match_pattern(profile, *typed, hidden);
    const bool ok = !hiding->spared || spare(profile, hiding->spared, hidden);
    hide_functions(profile, hidden, NULL);
    free(hidden);
    return ok;
}
