/* Interrupts itself thousands of times, and each time compares the library's unwinder with glibc's
 * backtrace(). Prints how many stacks of each hard kind it met, and how many differed. */
#include <execinfo.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "lifecycle/linking/libunwind_loader.h"
#include "signal/state/module_files.h"
#include "signal/unwind/modules/modules.h"
#include "signal/unwind/own_target.h"
#include "signal/unwind/walker.h"
#include "targets/target.h"

enum { MAX_DEPTH = 128, PLT_ENTRY_BYTES = 16 };

static long stacks, different, in_vdso, in_plt, in_handler, realigned;
static volatile sig_atomic_t is_in_handler, is_realigned;
static uintptr_t plt_entry;
static uint32_t plt_code;
static struct address_range stack;

static uintptr_t address_of(uint64_t frame)
{
    return module_files_describe(frame_module(frame)).load_bias + frame_address(frame);
}

static int frames_agree(const struct trace *trace, void **expected, int count,
                        const struct registers *registers)
{
    const uintptr_t pc = registers->value[REGISTER_PC];
    int skipped = 2; /* this handler, and its return, where the PC may be too */

    while (skipped < count && (uintptr_t)expected[skipped] != pc)
        skipped++;
    /* glibc stops in aarch64's PLT and vDSO, which have no unwind data and call nothing. */
    if (HAS_LINK_REGISTER && count == skipped + 1)
        return address_of(trace->frames[1]) + 1 ==
               arch_plain_address(registers->value[REGISTER_LINK]);
    if ((int)trace->depth != count - skipped)
        return 0;
    for (uint32_t i = 0; i < trace->depth; i++) {
        const uintptr_t address = address_of(trace->frames[i]);
        if ((uintptr_t)expected[skipped + i] - address > 1) /* return addresses are stored less 1 */
            return 0;
    }
    return 1;
}

/* One at a time: on a slow machine, a periodic timer would leave no time between its signals. */
static void set_alarm(void)
{
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200}}, NULL) == 0);
}

static void start_plt_entry_with(uint32_t code)
{
    *(volatile uint32_t *)plt_entry = code;
    __builtin___clear_cache((char *)plt_entry, (char *)plt_entry + sizeof code);
}

static void compare(int number, siginfo_t *info, void *context)
{
    static struct trace trace;
    struct own_target target;
    struct registers registers;
    struct module module;
    void *expected[MAX_DEPTH];

    (void)info;
    if (number == SIGILL)
        start_plt_entry_with(plt_code);
    arch_read_context(context, &registers);
    const uintptr_t pc = registers.value[REGISTER_PC];
    const bool whole = unwind(own_target(&target, stacks % 2 ? stack : (struct address_range){0}),
                              &registers, &trace, NULL);
    stacks++;
    different +=
        !whole || !frames_agree(&trace, expected, backtrace(expected, MAX_DEPTH), &registers);
    in_vdso += modules_find(pc, &module) && module.start == getauxval(AT_SYSINFO_EHDR);
    in_plt += pc - plt_entry < PLT_ENTRY_BYTES;
    in_handler += is_in_handler;
    realigned += is_realigned;
    if (number == SIGALRM)
        set_alarm();
}

FRAME void call_libc(void)
{
    static const char *volatile text = "";
    for (int i = 0; i < 300; i++) {
        read_clock(CLOCK_MONOTONIC);
        for (int j = 0; j < 10; j++)
            text += strlen(text);
    }
}

/* Over-aligned locals and alloca together make gcc keep the frame behind a pointer. */
FRAME void realign_stack(int size)
{
    _Alignas(64) volatile char aligned[64];
    volatile char *more = __builtin_alloca(size);

    aligned[0] = more[0] = 0;
    is_realigned = 1;
    call_libc();
    is_realigned = aligned[0] != 0;
}

static void work_in_handler(int number)
{
    is_in_handler = 1;
    realign_stack(number);
    is_in_handler = 0;
}

/* Some processors all but never take an interrupt in a PLT entry, so it is made to trap. */
static void stop_in_plt(void)
{
    enum { ILLEGAL = 0x0b0f }; /* ud2 on x86-64, and udf on aarch64 */
    const size_t page = (size_t)getpagesize();

    CHECK(mprotect((void *)(plt_entry - plt_entry % page), page,
                   PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    plt_code = *(const uint32_t *)plt_entry;
    for (int i = 0; i < 10; i++) {
        start_plt_entry_with(ILLEGAL);
        call_libc();
    }
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_sigaction = compare, .sa_flags = SA_SIGINFO};
    void *warm_up[1];

    stack = (struct address_range){(uintptr_t)argv - (1 << 20), (uintptr_t)(argv + argc)};
    backtrace(warm_up, 1);
    libunwind_load("", "");
#ifdef __aarch64__
    uint32_t *call;
    __asm__("adr %0, 1f\n b 2f\n 1: bl strlen\n 2:" : "=r"(call));
    plt_entry = (uintptr_t)(call + ((int32_t)(*call << 6) >> 6));
#else
    __asm__("lea strlen@PLT(%%rip), %0" : "=r"(plt_entry));
#endif
    sigfillset(&action.sa_mask);
    CHECK(sigaction(SIGALRM, &action, NULL) == 0 && sigaction(SIGILL, &action, NULL) == 0);
    handle_signal(SIGUSR1, work_in_handler, 0);
    stop_in_plt();
    set_alarm();
    while (stacks < 4000) {
        call_libc();
        realign_stack(100);
        raise(SIGUSR1);
    }
    signal(SIGALRM, SIG_IGN);
    printf("{\"stacks\": %ld, \"different\": %ld, \"vdso\": %ld, \"plt\": %ld, "
           "\"signal_frame\": %ld, \"realigned\": %ld}\n",
           stacks, different, in_vdso, in_plt, in_handler, realigned);
}
