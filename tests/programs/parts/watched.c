/* To be recorded from outside. It writes ./ready, and waits for ./test.prof, which a recorder makes
 * once it has attached. Then it works in every kind of thread and process, or as its argument says:
 *
 *     deep      far down a stack
 *     lasting   until ./done is there, with a thread that sleeps meanwhile
 */
#include <dlfcn.h>
#include <poll.h>

#include "targets/target.h"

#define WORK(name)                                                                                 \
    BURN void name(void)                                                                           \
    {                                                                                              \
        spin(0.1);                                                                                 \
    }

WORK(burn_in_old_thread)
WORK(burn_in_old_child)
WORK(burn_in_new_thread)
WORK(burn_in_new_child)
WORK(burn_after_exec)
WORK(burn_far_down)

static void *await(void *file)
{
    while (access(file, F_OK) != 0)
        CHECK(poll(NULL, 0, 5) == 0);
    return NULL;
}

static void *old_thread(void *unused)
{
    await("test.prof");
    burn_in_old_thread();
    return unused;
}

static void *new_thread(void *unused)
{
    burn_in_new_thread();
    return unused;
}

static void announce(void)
{
    CHECK(close(creat("ready", 0644)) == 0);
    await("test.prof");
}

static void work_everywhere(char *program)
{
    pthread_t thread;

    if (checked_fork() == 0) {
        await("test.prof");
        burn_in_old_child();
        _exit(0);
    }
    start_threads(&thread, 1, 0, old_thread);
    announce();
    run_threads(1, new_thread);
    if (checked_fork() == 0) {
        burn_in_new_child();
        _exit(0);
    }
    for (int i = 0; i < 2; i++) { /* the second takes the place of the first */
        void *plugin = dlopen(part_path(i ? "plugin_b.so" : "plugin_a.so"), RTLD_NOW);
        CHECK(plugin);
        (*(void (**)(void))dlsym(plugin, "entry"))();
        dlclose(plugin);
    }
    join_threads(&thread, 1);
    CHECK(wait_status(-1) == 0 && wait_status(-1) == 0);
    CHECK(execl(program, program, "exec", NULL) == 0);
}

FRAME void descend(int levels)
{
    volatile char locals[4000];

    locals[0] = 1;
    if (levels > 0)
        descend(levels - 1);
    else
        burn_far_down();
    locals[1] = locals[0];
}

static void on_signal(int number)
{
    fail(number, "a signal came");
}

BURN void burn_until_done(void)
{
    while (access("done", F_OK) != 0)
        spin(0.01);
}

static void last(void)
{
    pthread_t sleeper;

    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, &(struct sigaction){.sa_handler = on_signal}, NULL);
    CHECK(pthread_create(&sleeper, NULL, await, "done") == 0);
    announce();
    burn_until_done();
    join_threads(&sleeper, 1);
}

int main(int argc, char **argv)
{
    alarm(100);
    if (argc == 1)
        work_everywhere(argv[0]);
    else if (strcmp(argv[1], "exec") == 0)
        burn_after_exec();
    else if (strcmp(argv[1], "deep") == 0)
        descend(40);
    else
        last();
    return ok();
}
