#include "lifecycle/wrappers.h"

#include "signal/base/message.h"
#include "signal/record/event_store.h"
#include "signal/sample/events.h"
#include "signal/sample/lock_hooks.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

static bool is_in_use(enum wish wish, bool is_loaded, const char *variable, const char *library)
{
    if (wish == WISH_ON && !is_loaded && session_leads_run())
        message(variable, " needs ", library, " in LD_PRELOAD too; going on without it");
    return is_loaded && wish != WISH_OFF;
}

static bool begin_heap(void)
{
    if (!event_store_track_blocks(sampler_heap_hooks.filter)) {
        note_raise(NOTE_NO_EVENT_MEMORY);
        return false;
    }
    if (!sampler_heap_hooks.begin())
        note_raise(NOTE_OWN_ALLOCATOR);
    return true;
}

void wrappers_begin(const struct settings *settings)
{
    const bool has_heap =
        is_in_use(settings->heap, &sampler_heap_hooks, "SAMPLER_HEAP", HEAP_LIBRARY) &&
        begin_heap();

    events_configure(
        has_heap ? settings->heap_period : 0,
        is_in_use(settings->locks, &sampler_lock_hooks, "SAMPLER_LOCKS", LOCKS_LIBRARY));
}
