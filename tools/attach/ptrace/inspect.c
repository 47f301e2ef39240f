#include "attach/ptrace/inspect.h"

#include <sys/param.h>

#include "attach/discover.h"
#include "attach/stacks/go.h"
#include "attach/stacks/live_memory.h"
#include "base/proc.h"
#include "settings/duration.h"

/* A stack is often truncated for other reasons than a mapping that is new. */
#define LISTING_PERIOD_NS (100 * NS_PER_MS)

enum { HEAD_BYTES = 1024 }; /* of a binary: its headers and, as a rule, its build id */

static void walk(struct image *image, uint32_t tid, const struct registers *registers,
                 uint64_t futex, struct inspection *inspection)
{
    const int file = live_memory_open(tid);

    if (jvm_walk(&image->jvm, &image->space, tid, registers, &inspection->stack, inspection->name))
        return;
    inspection->stack = walk_live(&image->space, registers, NULL);
    interpreter_add_frames(&image->interpreter, file, tid, futex, &inspection->stack,
                           inspection->name);
}

/* Another library may have been loaded in its place. */
static bool is_still_mapped(const struct code_region *region)
{
    const struct module module = walk_module_of(region);
    uint8_t head[HEAD_BYTES];

    for (uint32_t i = 0; i < module.segment_count; i++) {
        const ElfW(Phdr) *segment = &module.segments[i];
        const size_t size = MIN(segment->p_filesz, sizeof head);
        if (segment->p_type == PT_LOAD)
            return live_memory_read(module.bias + segment->p_vaddr, head, size) &&
                   memcmp(head, module.file + segment->p_offset, size) == 0;
    }
    return true;
}

static bool has_frame_in(struct walked_stack stack, uint32_t module)
{
    for (size_t i = 0; i < stack.depth; i++) {
        if (frame_module(stack.frames[i]) == module)
            return true;
    }
    return false;
}

static bool casts_doubt_on_regions(const struct image *image, struct walked_stack stack)
{
    for (size_t i = 0; i < stack.depth; i++) {
        if (frame_module(stack.frames[i]) == MODULE_NONE &&
            !space_find(&image->space, stack.frames[i]))
            return true;
    }
    FOR_EACH (region, &image->space.regions) {
        if (region->binary && has_frame_in(stack, region->binary->module.id) &&
            !is_still_mapped(region))
            return true;
    }
    return stack.flags & SAMPLE_TRUNCATED &&
           time_on(CLOCK_MONOTONIC) - image->listed_ns > LISTING_PERIOD_NS;
}

/* Done once the thread is free again. */
static bool confirm(struct process_tree *tree, struct image *image, uint32_t tid,
                    struct inspection *inspection)
{
    const bool is_in_doubt = casts_doubt_on_regions(image, inspection->stack);
    const bool lacked_java = jvm_prepare(&image->jvm, &image->space, !tree->context.is_snapshot);

    live_memory_close();
    go_root_system_stack(&tree->context.binaries, &inspection->stack);
    return !discover_exec(tree, image->pid, tid) &&
           !(is_in_doubt && discover_mappings(tree, image->pid, tid)) && !lacked_java;
}

bool inspect_blocked(struct process_tree *tree, uint32_t pid, uint32_t tid,
                     const struct activity *activity, int schedule_file, struct schedule before,
                     struct inspection *inspection)
{
    struct image *image = tree_process(tree, pid)->image;
    struct schedule after = before;

    snprintf(inspection->name, sizeof inspection->name, "%s", activity->name);
    walk(image, tid, &activity->registers, activity_futex(activity), inspection);
    if (schedule_file >= 0 &&
        (!schedule_read(schedule_file, &after) || schedule_has_moved(before, after))) {
        live_memory_close();
        return false;
    }
    return confirm(tree, image, tid, inspection);
}

bool inspect_paused(struct process_tree *tree, uint32_t pid, const struct pause *pause,
                    const char *name, struct inspection *inspection)
{
    struct image *image = tree_process(tree, pid)->image;

    snprintf(inspection->name, sizeof inspection->name, "%s", name);
    if (image)
        walk(image, pause->tid, &pause->registers, 0, inspection);
    pause_release(pause);
    return image && confirm(tree, image, pause->tid, inspection);
}
