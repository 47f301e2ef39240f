#include "signal/language/python_calls.h"

#include <stdatomic.h>

bool python_is_in_loop(const struct reader *reader, uint64_t frame)
{
    return frame_module(frame) == reader->module &&
           range_holds(reader->python->loop, frame_address(frame));
}

/* The compiler moves the loop's rare paths out of its symbol. A frame there is known by its caller,
 * which is one of the few instructions that have been seen to call the loop. */
static bool is_call(const struct python_calls *calls, uint32_t index)
{
    const uint64_t frame = calls->native[index];
    const uint64_t caller = index + 1 < calls->native_count ? calls->native[index + 1] : 0;
    const bool is_in_loop = python_is_in_loop(calls->reader, frame);
    _Atomic uint64_t *const callers = calls->reader->python->loop_callers;

    if (frame_module(frame) != calls->reader->module ||
        frame_module(caller) != calls->reader->module)
        return is_in_loop;
    for (size_t i = 0; i < PYTHON_LOOP_CALLERS; i++) {
        uint64_t known = callers[i];
        if (known == 0 &&
            (!is_in_loop || atomic_compare_exchange_strong(&callers[i], &known, caller)))
            break;
        if (known == caller)
            return true;
    }
    return is_in_loop;
}

struct python_calls python_calls_in(const struct reader *reader, const uint64_t *native,
                                    uint32_t native_count, bool is_complete, uint32_t python_frames)
{
    struct python_calls calls = {reader, native, native_count, is_complete,
                                 .frames_left = python_frames};

    for (uint32_t i = 0; i < native_count; i++)
        is_call(&calls, i); /* to learn the callers first */
    for (uint32_t i = 0; i < native_count; i++)
        calls.calls_left += is_call(&calls, i);
    /* A call that is just starting or ending has no frame. */
    if (calls.calls_left == python_frames + 1 && is_call(&calls, 0)) {
        calls.next++;
        calls.calls_left--;
    }
    return calls;
}

uint32_t python_calls_next(struct python_calls *calls)
{
    const uint32_t frames_left = calls->frames_left--;

    for (; calls->next < calls->native_count; calls->next++) {
        /* The gap in a deep stack stands for all the calls that are missing. */
        if (frame_module(calls->native[calls->next]) == MODULE_GAP &&
            frames_left > calls->calls_left)
            return calls->next;
        if (is_call(calls, calls->next)) {
            calls->calls_left--;
            return calls->last = calls->next++;
        }
    }
    return calls->is_complete ? calls->last : calls->native_count;
}
