/* The functions of sampler.h. */
#include <sampler.h>

#include "lifecycle/control.h"
#include "lifecycle/handlers.h"
#include "lifecycle/linking/next.h"
#include "lifecycle/threads.h"
#include "signal/record/labels.h"
#include "signal/sample/sampling.h"
#include "signal/state/notes.h"

static int result_of(int error)
{
    if (error)
        errno = error;
    return error ? -1 : 0;
}

EXPORTED int sampler_start(const char *path)
{
    handlers_step_in();
    return result_of(control_start(path));
}

EXPORTED int sampler_stop(void)
{
    return result_of(control_stop());
}

EXPORTED int sampler_pause(void)
{
    sampling_pause();
    return result_of(session->state == SESSION_OFF ? EINVAL : 0);
}

EXPORTED int sampler_resume(void)
{
    sampling_resume();
    return result_of(session->state == SESSION_OFF ? EINVAL : 0);
}

EXPORTED int sampler_flush(void)
{
    return result_of(sampling_flush());
}

EXPORTED int sampler_label(const char *key, const char *value)
{
    if (!key || !*key)
        return result_of(EINVAL);
    if (session->is_detached)
        return 0;
    struct thread *thread = threads_adopt_caller();
    if (!thread)
        return result_of(ENOMEM);

    uint32_t set = thread->labels;
    const int error = labels_change(&set, key, value ? value : "");
    if (error) { /* the old value would be a lie from here on */
        note_raise(NOTE_LABELS_REFUSED);
        if (labels_change(&set, key, "") != 0)
            set = 0;
    }
    thread_set_labels(thread, set);
    return result_of(error);
}
