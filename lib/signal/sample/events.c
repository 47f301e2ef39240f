#include "signal/sample/events.h"

#include <sys/prctl.h>

#include "signal/base/fork.h"
#include "signal/guard/guard.h"
#include "signal/language/language.h"
#include "signal/record/drain.h"
#include "signal/record/event_store.h"
#include "signal/record/unseen_memory.h"
#include "signal/sample/lock_hooks.h"
#include "signal/sample/tail_call.h"
#include "signal/sample/thinning.h"
#include "signal/state/session.h"
#include "signal/unwind/rules/rule_lookup.h"

static _Atomic uint64_t heap_period;
static atomic_bool records_locks;

struct request {
    void (*job)(struct request *request);
    const struct event_record *record;
    uintptr_t address; /* of a block */
    struct event **kept;
    bool is_done;
    struct registers caller;
};

static SIGNAL_SAFE_TLS bool is_in_job;

/* Lends a stack to threads that have none of ours: glibc's own, and those that are ending. */
static struct lock lending;

static void do_job(void *argument)
{
    struct request *const request = argument;

    request->job(request);
    drain_after_event(request->address != 0);
}

static void do_job_as_guest(struct request *request)
{
    lock_take(&lending);
    if (thread_enter_as_guest()) {
        thread_run_on_own_stack(do_job, request);
        current_thread = NULL;
    } else {
        note_raise(NOTE_NO_EVENT_MEMORY);
    }
    lock_release(&lending);
}

/* The registers are this function's, so it must not be left before the job is done. */
static NOT_INLINED void run(struct request *request)
{
    if (session->state == SESSION_OFF || is_in_job ||
        (current_thread && !thread_has_room_for_job(current_thread)))
        return;
    const int saved_errno = errno;
    const bool was_guarded = guard_step_aside();
    if (session_is_ours()) {
        const uint64_t mask = sys_block_signals();
        is_in_job = true;
        arch_save_registers(&request->caller);
        if (current_thread)
            thread_run_on_own_stack(do_job, request);
        else
            do_job_as_guest(request);
        is_in_job = false;
        sys_restore_signals(mask);
    }
    guard_step_back(was_guarded);
    errno = saved_errno;
}

/* A walk in the SIGPROF handler may come here through libunwind's locks. */
static bool may_capture(void)
{
    return session->state == SESSION_RUNNING && session->begins_at == 0 &&
           !(current_thread &&
             range_holds(current_thread->own_stack, (uintptr_t)__builtin_frame_address(0)));
}

/* A thread that has had no sample yet has no name either. */
static void name_thread(struct thread *thread)
{
    char name[THREAD_NAME_BYTES] = "";

    if (thread->name[0] || sys(prctl, PR_GET_NAME, name) < 0)
        return;
    language_name_thread(thread, -1, name);
    thread_set_name(thread, name);
}

static void describe(struct event *event, const struct event_record *record)
{
    event->record.kind = record->kind;
    event->record.amount = record->amount;
    event->record.period = record->period;
    event->record.one_in = record->one_in;
}

static void end_at_method(struct trace *trace)
{
    uint32_t native = 0;

    while (native < trace->depth && frame_module(trace->frames[native]) != MODULE_MANAGED)
        native++;
    if (native < trace->depth) {
        trace->depth -= native;
        memmove(trace->frames, trace->frames + native, trace->depth * sizeof *trace->frames);
    }
}

/* Not inlined, so that its large frame is gone by the time of the drain. */
static NOT_INLINED void capture(struct request *request)
{
    ucontext_t context = {0};
    struct sample sample;

    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        *arch_register(&context, number) = request->caller.value[number];
    name_thread(current_thread);
    sample_stamp(&sample, current_thread);
    /* One long wait may be most of a profile, and its holder walks at the same moment. */
    rule_lookup_be_patient(request->record->kind != EVENT_ALLOCATION &&
                           request->record->amount > NS_PER_MS);
    sample.record.flags = language_walk(current_thread, &context, &sample.trace);
    rule_lookup_be_patient(false);
    if (request->record->flags & EVENT_OF_METHOD)
        end_at_method(&sample.trace);
    else if (request->record->kind == EVENT_WAIT || request->record->kind == EVENT_DELAY)
        tail_call_restore(&sample.trace);

    struct event *const event = event_new(&sample);
    if (!event)
        return;
    describe(event, request->record);
    if (request->kept) {
        if (*request->kept)
            event_release(*request->kept);
        *request->kept = event_copy(event);
        request->is_done = *request->kept;
    }
    if (request->address)
        event_store_add_block(event, request->address);
    else
        event_store_add(event);
}

static bool record_and_keep(const struct event_record *record, struct event **kept)
{
    struct request request = {capture, record, .kept = kept};

    if (may_capture())
        run(&request);
    return request.is_done;
}

static void record_once(const struct event_record *record)
{
    record_and_keep(record, NULL);
}

static void repeat(struct request *request)
{
    struct event *const event = event_copy(*request->kept);

    if (event) {
        describe(event, request->record);
        event_store_add(event);
    }
}

static void record_kept(const struct event *kept, const struct event_record *record)
{
    if (kept && may_capture())
        run(&(struct request){repeat, record, .kept = (struct event **)&kept});
}

/* Whoever asks for a shorter period wants the detail more than the speed. */
static void allocate(uintptr_t address, uint64_t size, uint64_t period)
{
    struct event_record record = {EVENT_ALLOCATION, .amount = size, .period = period,
                                  .flags = address % 2 ? EVENT_OF_METHOD : 0};

    unseen_memory_discount(size > period ? size : period);
    if (!heap_period || !may_capture())
        return;
    if (period < DEFAULT_HEAP_PERIOD || (record.one_in = thinning_pick(size)))
        run(&(struct request){capture, &record, .address = address});
}

static void remove_block(struct request *request)
{
    event_store_free_block(request->address, request->record->block);
}

/* Also while sampling is paused, or the block would pass for a leak. */
static void free_block(uintptr_t address, uint64_t block)
{
    if (block)
        run(&(struct request){remove_block, &(struct event_record){.block = block},
                              .address = address});
}

static uint64_t get_heap_period(void)
{
    return heap_period;
}

static bool get_records_locks(void)
{
    return records_locks;
}

static uint64_t now(void)
{
    return vdso_time(CLOCK_MONOTONIC);
}

const struct event_hooks sampler_events = {
    get_heap_period, get_records_locks,    now,        record_once, record_and_keep, record_kept,
    allocate,        event_store_block_at, free_block, note_raise,
};

void events_configure(uint64_t period, bool has_locks)
{
    heap_period = period;
    records_locks = has_locks;
}

static void forget_other_threads(void)
{
    lock_release(&lending);
    if (&sampler_heap_hooks)
        sampler_heap_hooks.after_fork();
    if (&sampler_lock_hooks)
        sampler_lock_hooks.after_fork();
}

AFTER_FORK(forget_other_threads);
