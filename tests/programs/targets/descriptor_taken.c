/* While other threads work, one keeps putting a file of its own at the highest number that is open,
 * which is the profiler's, and putting the old one back. Nothing is ever written to that file. With
 * the argument "stderr" it does that to number 2, while another thread provokes messages. */
#include <dirent.h>
#include <dlfcn.h>
#include <sys/stat.h>

#include "target.h"

static _Atomic int finished;

BURN void burn_beside_dup2(void)
{
    spin(0.1);
}

/* Writes come twice a second, which would leave the race to luck. */
static void *work(void *unused)
{
    int (*flush)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "sampler_flush");

    for (int i = 0; flush && i < 300; i++) {
        spin(0.001); /* with no sample, nothing is written */
        flush();
    }
    finished = 1;
    return unused;
}

/* Each start says that a setting is wrong. */
static void *complain(void *unused)
{
    int (*start)(const char *) = (int (*)(const char *))dlsym(RTLD_DEFAULT, "sampler_start");
    int (*stop)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "sampler_stop");

    CHECK(start && stop && stop() == 0 && setenv("SAMPLER_CLOCK", "wrong", 1) == 0);
    for (int i = 0; i < 2000; i++)
        CHECK(start("no/such/folder") != 0);
    finished = 1;
    return unused;
}

static int highest_number(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int highest = 0;

    for (struct dirent *entry; (entry = readdir(folder));)
        highest = atoi(entry->d_name) > highest ? atoi(entry->d_name) : highest;
    closedir(folder);
    return highest;
}

int main(int argc, char **argv)
{
    const int wants_stderr = argc > 1 && strcmp(argv[1], "stderr") == 0;
    const int own = memfd_create("own", 0), spare = dup(own);
    struct rlimit limit;
    struct stat status;
    pthread_t thread;

    burn_beside_dup2();
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    set_limit(RLIMIT_NOFILE, limit.rlim_max);
    const int highest = highest_number();
    const int number = wants_stderr ? STDERR_FILENO : highest > spare + 1 ? highest : spare;
    const int saved = dup(number);
    start_threads(&thread, 1, 0, wants_stderr ? complain : work);
    while (!finished) {
        CHECK(dup2(own, number) == number && dup3(saved, number, 0) == number);
        CHECK(dup3(own, number, 0) == number && dup2(saved, number) == number);
    }
    join_threads(&thread, 1);
    CHECK(fstat(own, &status) == 0 && status.st_size == 0);
    return ok();
}
