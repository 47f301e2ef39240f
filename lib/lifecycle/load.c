#include "lifecycle/load.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "lifecycle/confinement.h"
#include "lifecycle/control.h"
#include "lifecycle/environment.h"
#include "lifecycle/handlers.h"
#include "lifecycle/identity.h"
#include "lifecycle/linking/libunwind_loader.h"
#include "lifecycle/linking/next.h"
#include "lifecycle/locked_memory.h"
#include "lifecycle/threads.h"
#include "lifecycle/wall/observer.h"
#include "signal/base/libc.h"
#include "signal/base/message.h"
#include "signal/base/valgrind.h"
#include "signal/clock/clocks.h"
#include "signal/clock/itimer.h"
#include "signal/program/ending.h"
#include "signal/record/own_maps.h"
#include "signal/sample/sampling.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

/* Defined by the `sampler` tool alone. */
extern const char sampler_is_the_reader[] __attribute__((weak, visibility("default")));

/* pthread_atfork would tie the handlers to this library's destructor, and others run after it. */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *dso);

static atomic_bool loaded;
static int quick_exit_status;

bool library_is_loaded(void)
{
    return loaded;
}

void library_note_quick_exit(int status)
{
    quick_exit_status = status;
}

/* A second thread that calls exit meanwhile must find a hook too, or it would end the process. */
static void at_exit(int status, void *unused)
{
    static atomic_bool is_done;

    if (is_done)
        return;
    on_exit(at_exit, unused);
    if (valgrind_is_running()) /* which complains of a thread that ends while we hide its errors */
        sampling_pause();
    ending_announce_exit(status);
    is_done = true;
}

static void at_quick_exit_hook(void)
{
    ending_announce_exit(quick_exit_status);
}

/* on_exit joins the atexit list, and is told the status. Registered this early, the hook runs after
 * all of the program's own and after every library's destructors. */
static void register_hooks(void)
{
    on_exit(at_exit, NULL);
    on_exit(at_exit, NULL); /* for a thread that comes before the first has put it back */
    at_quick_exit(at_quick_exit_hook);
    __register_atfork(control_before_fork, control_after_fork_in_parent,
                      control_after_fork_in_child, NULL);
}

/* Starting a thread calls malloc, which in a forked child is locked until the allocator's own hook
 * has run. So it is left to the wrappers. A library that came by dlopen has none, but then its
 * hooks follow the allocator's. */
static void stand_in_for_fork_wrappers(void)
{
    if (dlsym(RTLD_DEFAULT, "fork") == (void *)NEXT(fork))
        __register_atfork(NULL, NULL, observer_start, NULL);
}

static void respect_inherited_itimer(void)
{
    const uint64_t mask = sys_block_signals();
    struct itimerval inherited = {0};

    sys(getitimer, ITIMER_PROF, &inherited);
    if (timerisset(&inherited.it_value))
        clocks_cede_itimer(true);
    sys_restore_signals(mask);
}

/* The path of the loaded file that holds this address, or an empty one. */
static const char *file_holding(void *address)
{
    struct loaded_object found;

    return libc_find_object((uintptr_t)address, NONE_UNLOADING, &found) ? found.map->l_name : "";
}

static void load(void)
{
    static bool begun;

    if (begun || sampler_is_the_reader)
        return;
    begun = true;
    const int saved_errno = errno;
    const bool may_sample = confinement_inherit();
    session_set_detached(!may_sample);
    next_find_all();
    environment_init();
    if (!may_sample) {
        errno = saved_errno;
        return;
    }
    arch_init();
    session_claim();
    message_init();
    identity_init();
    locked_memory_init();
    own_maps_follow();
    if (!libunwind_load(file_holding(file_holding), file_holding(gnu_get_libc_version)))
        note_raise(NOTE_NO_LIBUNWIND);

    loaded = true;
    register_hooks();
    respect_inherited_itimer();
    const bool is_preloaded = environment_preloads_us(environ);
    if (is_preloaded)
        handlers_step_in();
    else
        stand_in_for_fork_wrappers();
    if (!threads_init())
        message("no memory for a signal stack (see RLIMIT_AS); not profiling");
    else if (is_preloaded)
        control_start_preloaded();
    errno = saved_errno;
}

static __attribute__((constructor)) void construct(void)
{
    load();
    if (!loaded || !session_is_ours())
        return;
    const uint64_t mask = lock_take_unsignalled(&threads_lock);
    itimer_leave_before_program();
    lock_release_and_restore(&threads_lock, mask);
}

/* A preloaded library's constructor runs after those of the program's libraries, whose work would
 * go unsampled. But each library's _init first calls this hook, a leftover of gprof's, if anyone
 * defines it. `environ` is set once libc is ready. */
EXPORTED void __gmon_start__(void)
{
    if (environ)
        load();
}
