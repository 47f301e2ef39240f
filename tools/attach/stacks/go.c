#include "attach/stacks/go.h"

#include <string.h>

/* What lies beyond mcall is a goroutine that the thread has left for good. */
static bool ends_system_stack(const struct go_table *table, uint64_t address, bool is_truncated)
{
    struct go_frame frames[MAX_GO_FRAMES];
    const size_t count = go_table_find(table, address, frames);
    const char *function = count > 0 ? frames[count - 1].function : "";

    return (is_truncated && strcmp(function, "runtime.systemstack") == 0) ||
           strcmp(function, "runtime.mcall") == 0;
}

/* Past code that is not Go's, a caller may have been skipped. The innermost frame may not have
 * switched yet. */
void go_root_system_stack(const struct binaries *binaries, struct walked_stack *stack)
{
    for (size_t i = 0; i < stack->depth && i + 1 < STACK_MAX_FRAMES; i++) {
        const struct go_table *table = binaries_go_table(binaries, frame_module(stack->frames[i]));
        if (!table)
            return;
        if (i > 0 && ends_system_stack(table, frame_address(stack->frames[i]),
                                       stack->flags & SAMPLE_TRUNCATED)) {
            stack->frames[i + 1] = frame_at(MODULE_GAP, MARK_GO_SYSTEM_STACK);
            stack->depth = i + 2;
            stack->flags &= (uint8_t)~SAMPLE_TRUNCATED;
        }
    }
}
