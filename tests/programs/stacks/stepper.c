/* Runs a library's function one instruction at a time, on x86-64, and walks the stack at each. The
 * truth is a list of the calls that have not yet returned, which owes nothing to unwind data.
 *
 *     stepper LIBRARY FUNCTION
 *
 * Prints how many steps there were, how many in code without unwind data, how many stacks were cut,
 * and how many were wrong: with a frame that is no caller, or given as whole without one that is.
 */
#include <dlfcn.h>

#include "lifecycle/linking/libunwind_loader.h"
#include "signal/unwind/modules/modules.h"
#include "signal/unwind/own_target.h"
#include "signal/unwind/rules/derive.h"
#include "signal/unwind/walker.h"
#include "targets/target.h"

enum { MAX_CALLS = 256, MAX_INSTRUCTION_BYTES = 15, MAX_SHOWN = 10 };

static struct {
    uintptr_t slot;
    uint64_t frame;
} calls[MAX_CALLS];
static int call_count;

static long steps, bare, cut, wrong;
static struct address_range stack;

static uint64_t frame_of(uintptr_t address)
{
    struct module module;

    CHECK(modules_find(address, &module));
    return frame_at(module.id, address - module.bias);
}

static void add_call(uintptr_t slot, uint64_t frame)
{
    CHECK(call_count < MAX_CALLS);
    calls[call_count].slot = slot;
    calls[call_count++].frame = frame;
}

static void follow_calls(uintptr_t pc, uintptr_t sp)
{
    static uintptr_t last_pc, last_sp;
    const uintptr_t top = *(const uintptr_t *)sp;

    while (calls[call_count - 1].slot < sp)
        call_count--;
    if (sp == last_sp - WORD_BYTES && top - last_pc - 1 < MAX_INSTRUCTION_BYTES && top != pc)
        add_call(sp, frame_of(top - 1));
    last_pc = pc;
    last_sp = sp;
}

static bool has_only_true_callers(const struct trace *trace)
{
    int call = call_count;

    for (uint32_t i = 1; i < trace->depth; i++) {
        do {
            if (call-- == 0)
                return false;
        } while (calls[call].frame != trace->frames[i]);
    }
    return true;
}

static void show(const char *flaw, long count, uintptr_t pc)
{
    Dl_info place;

    if (count <= MAX_SHOWN && dladdr((void *)pc, &place))
        dprintf(STDERR_FILENO, "%s at %s+%#lx\n", flaw, place.dli_fname,
                pc - (uintptr_t)place.dli_fbase);
}

static void on_step(int number, siginfo_t *info, void *context)
{
    static struct trace trace;
    struct own_target target;
    struct registers registers;
    struct module module;

    (void)number, (void)info;
    arch_read_context(context, &registers);
    const uintptr_t pc = registers.value[REGISTER_PC];
    const bool is_whole = unwind(own_target(&target, stack), &registers, &trace, NULL);

    if (steps++ == 0) {
        CHECK(is_whole && trace.depth > 1);
        for (uint32_t i = trace.depth - 1; i > 0; i--)
            add_call(UINTPTR_MAX, trace.frames[i]);
    }
    follow_calls(pc, registers.value[REGISTER_SP]);
    CHECK(modules_find(pc, &module));
    const struct rule rule = derive_rule(&module, pc, NULL);
    bare += rule.kind == RULE_NONE;
    if (!has_only_true_callers(&trace) || (is_whole && (int)trace.depth != call_count + 1))
        show("wrong", ++wrong, pc);
    else if (!is_whole)
        show("cut", ++cut, pc);
}

FRAME void step_through(void (*job)(void))
{
    /* A frame pointer keeps the unwind data true while the flags are on the stack. */
    __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
    __asm__ volatile("pushfq; orw $0x100, (%%rsp); popfq; nop" ::: "memory"); /* traps after it */
    job();
    __asm__ volatile("pushfq; andw $~0x100, (%%rsp); popfq" ::: "memory");
}

int main(int argc, char **argv)
{
    /* On a stack of its own, the handler leaves stale return addresses where they lie. */
    const stack_t own = {.ss_sp = guarded_stack(1 << 17), .ss_size = 1 << 17};
    const struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    void *const library = argc == 3 ? dlopen(argv[1], RTLD_LAZY) : NULL;

    CHECK(library && dlsym(library, argv[2]));
    stack = (struct address_range){(uintptr_t)argv - (1 << 20), (uintptr_t)argv};
    libunwind_load("", "");
    CHECK(sigaltstack(&own, NULL) == 0 && sigaction(SIGTRAP, &action, NULL) == 0);
    step_through(dlsym(library, argv[2]));
    printf("{\"steps\": %ld, \"bare\": %ld, \"cut\": %ld, \"wrong\": %ld}\n", steps, bare, cut,
           wrong);
}
