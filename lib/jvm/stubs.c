#include "jvm/stubs.h"

#include <string.h>

#include "hotspot/scopes.h"
#include "jvm/vm_structs.h"

static struct code_cache code_cache;
static struct scope_layout layout;
static bool has_scopes;

void stubs_init(void)
{
    code_cache_open(&code_cache, &own_vm);
    has_scopes = scopes_open(&layout, &own_vm);
}

struct blob stubs_find_blob(uintptr_t address)
{
    return code_cache_find(&code_cache, address);
}

bool stubs_vouch_for_frame(struct blob stub)
{
    const uintptr_t record = stub.address + code_cache.at.frame_complete;

    if (stub.is_method || stub.frame_bytes == 0 || stub.offset > INT16_MAX ||
        stub.frame_complete != FRAME_NEVER_COMPLETE)
        return false;
    if (code_cache.frame_complete_is_short)
        *(volatile int16_t *)record = (int16_t)stub.offset;
    else
        *(volatile int *)record = (int)stub.offset;
    return true;
}

/* An id only points to a method, so a scope's slot serves as one. */
int stubs_correct_caller(struct blob caller, struct call_frame *frames, int count, int capacity)
{
    struct scope right[MAX_INLINED], wrong[MAX_INLINED];

    if (!has_scopes || !caller.is_method)
        return count;
    const struct scopes scopes = scopes_of(&layout, caller);
    const size_t entry = scopes_first_entry_from(&scopes, caller.offset);
    if (!scopes_entry_is_at(&scopes, entry, caller.offset) || entry + 1 >= scopes.count)
        return count;

    /* With no later entry, the JVM gives the compiled method alone. */
    const int right_count = scopes_read(&scopes, entry, right);
    int wrong_count = scopes_read(&scopes, entry + 1, wrong);
    if (wrong_count == 0 && right_count > 0)
        wrong[wrong_count++] = right[right_count - 1];
    if (right_count == 0 || wrong_count > count || count - wrong_count + right_count > capacity)
        return count;
    for (int i = 0; i < wrong_count; i++) {
        if (!frames[i].method ||
            hotspot_word((uintptr_t)frames[i].method) != hotspot_word(wrong[i].method_slot))
            return count;
    }
    memmove(frames + right_count, frames + wrong_count,
            (size_t)(count - wrong_count) * sizeof *frames);
    for (int i = 0; i < right_count; i++)
        frames[i] = (struct call_frame){right[i].bytecode_index, (jmethodID)right[i].method_slot};
    return count - wrong_count + right_count;
}
