#include "signal/base/sandbox.h"

#include <fcntl.h>
#include <linux/audit.h>

#include "signal/base/bpf.h"
#include "signal/base/footprint.h"
#include "signal/base/fork.h"
#include "signal/base/lock.h"
#include "signal/base/text.h"

/* In the variable, each instruction is its word in hexadecimal and a comma, and each filter ends
 * with a colon. */
enum { MAX_STEP_TEXT = 17, MAX_ASSIGNMENT_BYTES = 64 << 10 };

/* For filters that are too long to hand on: one instruction, BPF_RET, which kills. */
#define ASSUME_THE_WORST SANDBOX_VARIABLE "=6,:"

struct filter {
    struct filter *older;
    unsigned serial;  /* from 1 */
    atomic_uint uses; /* threads often add the same one */
    struct sandbox_scope scope;
    const char *assignment; /* for it and all that are older */
    struct sock_fprog program;
    struct sock_filter steps[];
};

static struct filter *_Atomic newest;
static struct lock lock;

/* The serial of the first filter that was added after this thread started; 0 once it adds one. */
static SIGNAL_SAFE_TLS unsigned first_of_others;

static enum sandbox_verdict verdict_for(uint32_t answer)
{
    const uint32_t action = answer & SECCOMP_RET_ACTION_FULL;

    if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG)
        return CALL_ALLOWED;
    return action == SECCOMP_RET_ERRNO ? CALL_FAILS : CALL_HARMS;
}

enum sandbox_verdict sandbox_verdict_of(struct sock_fprog program, const struct system_call *call)
{
    struct seccomp_data data = {
        .nr = (int)call->number,
        .arch = ELF_MACHINE | __AUDIT_ARCH_64BIT | __AUDIT_ARCH_LE,
        .instruction_pointer = (uintptr_t)sys_call,
    };

    memcpy(data.args, call->arguments, sizeof data.args);
    return verdict_for(bpf_verdict(program, &data));
}

static bool binds_caller(const struct filter *filter)
{
    if (filter->uses == 0)
        return false;
    if (filter->scope.spared)
        return sandbox_verdict_of(filter->program, SYSTEM_CALL(getpid, 0)) != CALL_ALLOWED ||
               arch_syscall(SYS_getpid, 0, 0, 0, 0, 0, 0) != filter->scope.spared;
    return filter->scope.binds_all_threads || first_of_others == 0 ||
           filter->serial < first_of_others;
}

enum sandbox_verdict sandbox_verdict(const struct system_call *call)
{
    enum sandbox_verdict worst = CALL_ALLOWED;

    for (const struct filter *filter = newest; filter && worst != CALL_HARMS;
         filter = filter->older) {
        const enum sandbox_verdict verdict = sandbox_verdict_of(filter->program, call);
        if (verdict > worst && binds_caller(filter))
            worst = verdict;
    }
    return worst;
}

bool sandbox_allows_reading_links(void)
{
#ifdef SYS_readlink
    return sandbox_verdict(SYSTEM_CALL(readlink, 0)) == CALL_ALLOWED;
#else
    return sandbox_verdict(SYSTEM_CALL(readlinkat, AT_FDCWD)) == CALL_ALLOWED;
#endif
}

static bool is_harmless(const struct system_call *call)
{
    return sandbox_verdict(call) != CALL_HARMS;
}

void sandbox_enter_thread(void)
{
    const struct filter *const last = newest;

    first_of_others = (last ? last->serial : 0) + 1;
}

const char *sandbox_assignment(void)
{
    const struct filter *filter = newest;

    while (filter && (filter->uses == 0 || (filter->scope.spared && !binds_caller(filter))))
        filter = filter->older;
    return filter ? filter->assignment : NULL;
}

static bool can_harm(struct sock_fprog program)
{
    for (const struct sock_filter *step = program.filter; step < program.filter + program.len;
         step++) {
        if (BPF_CLASS(step->code) == BPF_RET &&
            (BPF_RVAL(step->code) == BPF_A || verdict_for(step->k) == CALL_HARMS))
            return true;
    }
    return false;
}

static const char *write_assignment(struct sink text, const char *before, struct sock_fprog program)
{
    text_add(&text, before);
    for (unsigned i = 0; i < program.len; i++) {
        uint64_t word;
        memcpy(&word, &program.filter[i], sizeof word);
        text_add_number(&text, word, 16, 0);
        text_add(&text, ",");
    }
    text_add(&text, ":");

    const char *const assignment = text_finish(&text);
    return text.size < MAX_ASSIGNMENT_BYTES ? assignment : ASSUME_THE_WORST;
}

static struct filter *find_same(struct sock_fprog program, struct sandbox_scope scope)
{
    struct filter *filter = newest;

    while (filter &&
           !(filter->uses > 0 && filter->program.len == program.len &&
             filter->scope.binds_all_threads == scope.binds_all_threads &&
             filter->scope.ends_at_exec == scope.ends_at_exec &&
             filter->scope.spared == scope.spared &&
             memcmp(filter->steps, program.filter, program.len * sizeof *filter->steps) == 0))
        filter = filter->older;
    return filter;
}

static struct filter *keep_copy(struct sock_fprog program, struct sandbox_scope scope)
{
    const char *const so_far = sandbox_assignment();
    const char *const before = so_far ? so_far : SANDBOX_VARIABLE "=";
    const size_t steps_bytes = program.len * sizeof *program.filter;
    const size_t text_bytes = strlen(before) + (size_t)program.len * MAX_STEP_TEXT + sizeof ":";
    struct filter *const filter =
        footprint_take(sizeof *filter + steps_bytes + text_bytes, FOOTPRINT_BASE);

    if (!filter)
        return NULL;
    memcpy(filter->steps, program.filter, steps_bytes);
    filter->program = (struct sock_fprog){program.len, filter->steps};
    filter->scope = scope;
    filter->assignment =
        scope.ends_at_exec || !can_harm(program)
            ? so_far
            : write_assignment(sink_over(filter->steps + program.len, text_bytes), before, program);
    filter->older = newest;
    filter->serial = (filter->older ? filter->older->serial : 0) + 1;
    newest = filter;
    return filter;
}

struct filter *sandbox_add(struct sock_fprog program, struct sandbox_scope scope)
{
    lock_take(&lock);
    struct filter *filter = find_same(program, scope);
    if (!filter)
        filter = keep_copy(program, scope);
    lock_release(&lock); /* while that is still allowed */
    if (!filter)
        return NULL;
    sys_gate = is_harmless;
    if (!scope.spared)
        first_of_others = 0;
    filter->uses++;
    return filter;
}

void sandbox_retract(struct filter *filter)
{
    filter->uses--;
}

static bool inherit_one(const char **text)
{
    struct sock_filter steps[BPF_MAXINSNS];
    struct sock_fprog program = {0, steps};

    while (**text != ':') {
        const uint64_t word = text_read_number(text, 16);
        if (**text != ',' || program.len == BPF_MAXINSNS)
            return false;
        ++*text;
        memcpy(&steps[program.len++], &word, sizeof word);
    }
    ++*text;
    return sandbox_add(program, (struct sandbox_scope){.binds_all_threads = true});
}

bool sandbox_inherit(const char *value)
{
    while (value && *value) {
        if (!inherit_one(&value))
            return false;
    }
    return true;
}

static void forget_lock(void)
{
    lock_release(&lock);
}

AFTER_FORK(forget_lock);
