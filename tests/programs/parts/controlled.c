/* Linked with the library, and drives it through sampler.h. Each argument names a scene. Functions
 * called seen_* must be in the profile, and unseen_* must not. */
#include <sampler.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "arch/arch.h"
#include "parts/perf_filter.h"
#include "targets/target.h"

static pthread_barrier_t barrier;

BURN void unseen_work(void)
{
    spin(0.1);
}

BURN void seen_first(void)
{
    spin(0.2);
}

BURN void seen_second(void)
{
    spin(0.2);
}

BURN void seen_in_older_thread(void)
{
    spin(0.2);
}

static int has_a_clock(void)
{
    struct itimerval timer;
    char line[512];
    int found = 0;
    FILE *maps = fopen("/proc/self/maps", "r"), *timers = fopen("/proc/self/timers", "r");

    while (fgets(line, sizeof line, maps))
        found |= strstr(line, "perf_event") != NULL;
    fclose(maps);
    if (timers) {
        found |= getc(timers) != EOF;
        fclose(timers);
    }
    CHECK(syscall(SYS_getitimer, ITIMER_PROF, &timer) == 0);
    return found || timerisset(&timer.it_interval);
}

static void *older_thread(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_barrier_wait(&barrier);
    seen_in_older_thread();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void start_pause_and_stop(void)
{
    pthread_t thread;

    pthread_barrier_init(&barrier, NULL, 2);
    start_threads(&thread, 1, 0, older_thread);
    unseen_work();
    CHECK(!has_a_clock() && sampler_stop() == -1 && errno == EINVAL);
    CHECK(sampler_start("no/such/folder") == -1 && errno == ENOENT);
    CHECK(sampler_start("test.prof") == 0 && sampler_start("other") == -1 && errno == EALREADY);
    pthread_barrier_wait(&barrier);
    seen_first();
    pthread_barrier_wait(&barrier);
    CHECK(has_a_clock() && sampler_pause() == 0 && sampler_pause() == 0 && !has_a_clock());
    unseen_work();
    CHECK(sampler_resume() == 0 && sampler_resume() == 0);
    seen_second();
    CHECK(sampler_stop() == 0 && !has_a_clock());
    unseen_work();
    pthread_barrier_wait(&barrier);
    join_threads(&thread, 1);
}

static void flush_and_be_killed(void)
{
    CHECK(sampler_start("test.prof") == 0);
    seen_first();
    seen_second();
    CHECK(sampler_flush() == 0);
    raise(SIGKILL);
}

static void *meddle(void *index)
{
    unsigned seed = (unsigned)(uintptr_t)index;
    int (*const calls[])(void) = {sampler_stop, sampler_pause, sampler_resume, sampler_flush};

    for (int i = 0; i < 300; i++) {
        const int choice = rand_r(&seed) % (COUNT(calls) + 1);
        if ((choice < COUNT(calls) ? calls[choice]() : sampler_start("test.prof")) != 0)
            CHECK(errno == EINVAL || errno == EALREADY);
        CHECK(sampler_label("choice", choice % 2 ? "odd" : "even") == 0);
        spin(0.0005);
    }
    return NULL;
}

static void meddle_from_many_threads(void)
{
    run_threads(4, meddle);
    sampler_stop();
    CHECK(!has_a_clock() && sampler_start("test.prof") == 0);
    seen_first();
    seen_second();
}

/* The filter kills the process for any system call but the one that ends it. It is added inline,
 * or the library would obey it. */
static void label_without_system_calls(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    int failures = 0;

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(arch_syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                       (long)&(struct sock_fprog){COUNT(rules), rules}, 0, 0, 0) == 0);
    for (int i = 0; i < 1000; i++)
        failures += sampler_label("route", i % 2 ? "/a" : "/b") != 0;
    arch_syscall(SYS_exit_group, failures, 0, 0, 0, 0, 0);
}

static void be_toggled(void)
{
    CHECK(!has_a_clock());
    unseen_work();
    raise(SIGUSR2);
    seen_first();
    raise(SIGUSR2);
    CHECK(!has_a_clock());
    unseen_work();
    raise(SIGUSR2);
    seen_second();
}

static void outlast_a_delay(void)
{
    const double start = read_clock(CLOCK_MONOTONIC);

    spin(0.01);
    if (read_clock(CLOCK_MONOTONIC) - start < 0.2) /* not on a machine that has all but stalled */
        unseen_work();
    CHECK(usleep(2000000) == 0);
    seen_first();
    seen_second();
}

/* Lowers the file size limit for a while, which to the library is a disk that fills and is cleared.
 */
static void suffer_a_full_disk(void)
{
    struct rlimit limit;

    CHECK(sampler_start("test.prof") == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0);
    seen_first();
    CHECK(sampler_flush() == 0 &&
          setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, limit.rlim_max}) == 0);
    unseen_work();
    CHECK(sampler_flush() == -1 && errno == EFBIG && setrlimit(RLIMIT_FSIZE, &limit) == 0);
    seen_second();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"pause", start_pause_and_stop},
        {"flush", flush_and_be_killed},
        {"meddle", meddle_from_many_threads},
        {"labels", label_without_system_calls},
        {"toggle", be_toggled},
        {"delay", outlast_a_delay},
        {"full", suffer_a_full_disk},
    };

    for (int i = 0; i < COUNT(scenes); i++) {
        if (argc == 2 && strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return ok();
        }
    }
    return 2;
}
