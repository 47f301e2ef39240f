#include "signal/program/go.h"

#include "signal/base/sys.h"
#include "signal/unwind/modules/modules.h"

/* Go's linker puts this among the data, for `go version` to find. Stripping leaves it there. */
static bool has_build_info(const struct module *module)
{
    enum { ALIGNMENT = 16 };
    static const char magic[] = "\xff Go buildinf:";

    for (uint32_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        const uintptr_t start = module->bias + segment->p_vaddr, end = start + segment->p_filesz;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        for (uintptr_t at = start + -start % ALIGNMENT; at + ALIGNMENT <= end; at += ALIGNMENT) {
            if (memcmp((const void *)at, magic, strlen(magic)) == 0)
                return true;
        }
    }
    return false;
}

/* Go has one handler for everything, SIGURG included, that blocks all signals. */
static bool looks_like_go(struct program_action action)
{
    const int flags = SA_SIGINFO | SA_ONSTACK;

    return action.handler == program_action_get(SIGURG).handler &&
           (action.flags & flags) == flags && (action.mask | UNBLOCKABLE_SIGNALS) == ALL_SIGNALS;
}

bool go_installed(struct program_action action)
{
    static signal_handler *_Atomic last_of_go, *_Atomic last_lookalike;
    struct module module;

    if (action.handler == last_of_go)
        return true;
    if (action.handler == last_lookalike || !looks_like_go(action))
        return false;
    const bool is_go = modules_find((uintptr_t)action.handler, &module) && has_build_info(&module);
    *(is_go ? &last_of_go : &last_lookalike) = action.handler;
    return is_go;
}
