#include "attach/perf/kernel_stack.h"

#include <string.h>

#include "attach/perf/clocks.h"
#include "format/sink.h"
#include "settings/duration.h"

#define KALLSYMS "/proc/kallsyms"
#define FIRST_METHOD (UINT32_C(1) << 30)

enum { MOST_MARKS = 2, LINES_TO_JUDGE_BY = 4096 };

/* The first lines can be offsets in a processor's own data, some of which are 0. */
static bool shows_addresses(void)
{
    FILE *kallsyms = fopen(KALLSYMS, "re");
    bool is_shown = false;
    char line[1024];

    if (!kallsyms)
        return false;
    for (int i = 0; !is_shown && i < LINES_TO_JUDGE_BY && fgets(line, sizeof line, kallsyms); i++)
        is_shown = strtoull(line, NULL, 16) != 0;
    fclose(kallsyms);
    return is_shown;
}

bool kernel_is_visible(struct refusal *refusal)
{
    struct perf_clocks clocks = {0};
    const bool is_sampled =
        perf_clocks_open(&clocks, NS_PER_MS) == 0 && !clocks.settings.exclude_kernel;

    perf_clocks_close(&clocks);
    if (is_sampled && shows_addresses())
        return true;
    snprintf(
        refusal->text, sizeof refusal->text, "%s",
        is_sampled
            ? KALLSYMS " hides the kernel's addresses. That takes root or CAP_SYSLOG, "
                       "a kernel.kptr_restrict below 2, and no container that masks the file"
            : "this user may not sample the kernel. That takes root, or CAP_PERFMON and "
              "CAP_SYSLOG, or a kernel.perf_event_paranoid of 1 and a kernel.kptr_restrict of 0");
    return false;
}

void kernel_stacks_begin(struct kernel_stacks *kernel)
{
    FILE *kallsyms = shows_addresses() ? fopen(KALLSYMS, "re") : NULL;

    if (kallsyms) {
        kernel_symbols_read(&kernel->symbols, kallsyms);
        fclose(kallsyms);
    }
}

void kernel_stacks_free(struct kernel_stacks *kernel)
{
    kernel_symbols_free(&kernel->symbols);
    table_free(&kernel->methods);
}

static uint64_t frame_for(struct kernel_stacks *kernel, uint64_t address)
{
    const struct kernel_method method = {kernel_symbols_find(&kernel->symbols, address)};
    const uint64_t id = FIRST_METHOD + table_intern(&kernel->methods, &method, name);

    return frame_at(MODULE_MANAGED, id << FRAME_LINE_BITS);
}

void kernel_stacks_extend(struct kernel_stacks *kernel, struct bytes chain,
                          struct walked_stack *stack)
{
    const uint64_t *addresses = chain.data;
    const size_t count = chain.size / sizeof *addresses;
    size_t depth = 0;

    if (!kernel_stacks_have_symbols(kernel) || !(stack->flags & SAMPLE_KERNEL) ||
        count + MOST_MARKS + stack->depth > STACK_MAX_FRAMES)
        return;
    /* All but the first are return addresses, which can lie just past their function. */
    for (size_t i = 0; i < count; i++) {
        if (addresses[i] >= PERF_CONTEXT_MAX)
            continue;
        kernel->frames[depth] = frame_for(kernel, addresses[i] - (depth > 0));
        depth++;
    }
    if (stack->flags & SAMPLE_PAGE_FAULT)
        kernel->frames[depth++] = frame_at(MODULE_GAP, MARK_PAGE_FAULT);
    kernel->frames[depth++] = frame_at(MODULE_GAP, MARK_KERNEL);
    if (stack->depth > 0)
        memcpy(kernel->frames + depth, stack->frames, stack->depth * sizeof *stack->frames);
    stack->frames = kernel->frames;
    stack->depth += depth;
}

bool kernel_stacks_own(uint32_t method)
{
    return method >= FIRST_METHOD;
}

struct method_record kernel_stacks_describe(const struct kernel_stacks *kernel, uint32_t method)
{
    const char *name = kernel->methods.items[method - FIRST_METHOD].name;

    return (struct method_record){method, bytes_of_text(name ? name : ""), bytes_of_text(""),
                                  .language = LANGUAGE_KERNEL};
}
