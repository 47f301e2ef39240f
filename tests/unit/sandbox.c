/* The library's reading of a seccomp filter agrees with the kernel's, and outlasts an exec. */
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "signal/base/sandbox.h"
#include "support/suite.h"

enum { PROGRAMS = 300, STEPS = 24, SET_UP = 5, LAST = SET_UP + STEPS };

static struct sock_filter random_step(uint64_t *seed, unsigned left)
{
    static const uint16_t codes[] = {BPF_LD | BPF_ABS,
                                     BPF_LD | BPF_IMM,
                                     BPF_LD | BPF_MEM,
                                     BPF_LD | BPF_LEN,
                                     BPF_LDX | BPF_IMM,
                                     BPF_LDX | BPF_MEM,
                                     BPF_ST,
                                     BPF_STX,
                                     BPF_ALU | BPF_ADD,
                                     BPF_ALU | BPF_SUB,
                                     BPF_ALU | BPF_MUL,
                                     BPF_ALU | BPF_DIV,
                                     BPF_ALU | BPF_AND,
                                     BPF_ALU | BPF_OR,
                                     BPF_ALU | BPF_XOR,
                                     BPF_ALU | BPF_LSH,
                                     BPF_ALU | BPF_RSH,
                                     BPF_ALU | BPF_NEG,
                                     BPF_JMP | BPF_JA,
                                     BPF_JMP | BPF_JEQ,
                                     BPF_JMP | BPF_JGT,
                                     BPF_JMP | BPF_JGE,
                                     BPF_JMP | BPF_JSET,
                                     BPF_MISC | BPF_TAX,
                                     BPF_MISC | BPF_TXA};
    struct sock_filter step = {codes[random_below(seed, COUNT(codes))],
                               .k = 1 + (uint32_t)random_below(seed, 31)};
    const unsigned class = BPF_CLASS(step.code), near = left < 3 ? left : 3;

    if (step.code == (BPF_LD | BPF_ABS)) {
        step.k = offsetof(struct seccomp_data, args) + 4 * (step.k % 12);
    } else if (step.code == (BPF_JMP | BPF_JA)) {
        step.k %= near;
    } else if (class == BPF_JMP) {
        step.jt = (uint8_t)random_below(seed, near);
        step.jf = (uint8_t)random_below(seed, near);
        step.code |= random_below(seed, 2) ? BPF_X : BPF_K;
    } else if (class == BPF_ALU) {
        step.code |= step.code != (BPF_ALU | BPF_NEG) && random_below(seed, 2) ? BPF_X : BPF_K;
    } else if (class == BPF_ST || class == BPF_STX || BPF_MODE(step.code) == BPF_MEM) {
        step.k = 3;
    }
    return step;
}

static enum sandbox_verdict ask_kernel(struct sock_fprog program, const struct system_call *call)
{
    const long *const given = call->arguments;
    const pid_t child = fork();
    int status;

    if (child == 0) {
        if (prctl(PR_SET_DUMPABLE, 0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
            _exit(99);
        _exit(sys_call(call->number, given[0], given[1], given[2], given[3], given[4], given[5]) < 0
                  ? CALL_FAILS
                  : CALL_ALLOWED);
    }
    ck_assert(waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? (enum sandbox_verdict)WEXITSTATUS(status) : CALL_HARMS;
}

START_TEST(verdicts_are_the_kernels)
{
    struct sock_filter steps[LAST + 5] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getppid, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_STMT(BPF_ST, 3),
        [LAST] = BPF_JUMP(BPF_JMP | BPF_JSET, 1, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        BPF_JUMP(BPF_JMP | BPF_JSET, 2, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
    };
    const struct sock_fprog program = {COUNT(steps), steps};
    int seen[CALL_HARMS + 1] = {0};
    uint64_t seed = 1;

    for (int i = 0; i < PROGRAMS; i++) {
        struct system_call call = {.number = SYS_getppid};
        for (int argument = 0; argument < COUNT(call.arguments); argument++)
            call.arguments[argument] = (long)random_below(&seed, UINT64_C(1) << 40);
        for (unsigned at = SET_UP; at < LAST; at++)
            steps[at] = random_step(&seed, LAST - at);
        const enum sandbox_verdict verdict = sandbox_verdict_of(program, &call);
        ck_assert_msg(verdict == ask_kernel(program, &call), "program %d", i);
        seen[verdict]++;
    }
    ck_assert(seen[CALL_ALLOWED] > 10 && seen[CALL_FAILS] > 10 && seen[CALL_HARMS] > 10);
}

START_TEST(a_harmful_call_is_not_made_here_or_after_an_exec)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getppid, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct filter *filter =
        sandbox_add((struct sock_fprog){COUNT(steps), steps}, (struct sandbox_scope){0});
    const char *assignment = sandbox_assignment();

    ck_assert_int_eq(sys(getppid), -EPERM);
    ck_assert_int_eq(sys(getpid), getpid());
    sandbox_retract(filter);
    ck_assert_int_eq(sys(getppid), getppid());
    ck_assert_ptr_null(sandbox_assignment());

    ck_assert(sandbox_inherit(strchr(assignment, '=') + 1));
    ck_assert_int_eq(sys(getppid), -EPERM);
    ck_assert_str_eq(sandbox_assignment(), assignment);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("sandbox");
    TCase *tests = add_case(suite, "filters");

    tcase_add_test(tests, verdicts_are_the_kernels);
    tcase_add_test(tests, a_harmful_call_is_not_made_here_or_after_an_exec);
    return suite;
}
