/* Locks all its memory under a limit that leaves no room for anyone else's, and then uses up what
 * is left of the limit. */
#include "target.h"
#include <linux/capability.h>
#include <sys/syscall.h>

enum { SPARE = 256 << 10, DATA = 1 << 20 };

BURN void burn_in_locked_memory(void)
{
    spin(0.2);
}

static size_t locked_now(void)
{
    char status[4096] = "";
    const int file = open("/proc/self/status", O_RDONLY);

    CHECK(read(file, status, sizeof status - 1) > 0 && close(file) == 0);
    return (size_t)atol(strstr(status, "VmLck:") + strlen("VmLck:")) << 10;
}

static size_t size_without_preload(void)
{
    size_t size = 0;
    FILE *bare;

    CHECK(unsetenv("LD_PRELOAD") == 0);
    char command[64];
    snprintf(command, sizeof command, "/proc/%d/exe size", getpid());
    CHECK((bare = popen(command, "r")) && fscanf(bare, "%zu", &size) == 1 && pclose(bare) == 0);
    return size;
}

int main(int argc, char **argv)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct no_capabilities[2] = {{0}};
    struct rlimit limit;

    (void)argv;
    char *data = map_pages(DATA, PROT_READ | PROT_WRITE);
    if (argc > 1)
        return printf("%zu\n", address_space_in_use()) < 0;
    const size_t size = size_without_preload();
    CHECK(getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
          syscall(SYS_capset, &header, no_capabilities) == 0);
    if (limit.rlim_max < size + SPARE) {
        dprintf(STDOUT_FILENO, "skipped: RLIMIT_MEMLOCK is too low\n");
    } else {
        limit.rlim_cur = size - SPARE;
        CHECK(setrlimit(RLIMIT_MEMLOCK, &limit) == 0);
        CHECK(mlockall(MCL_CURRENT) == -1 && errno == ENOMEM && locked_now() == 0);

        set_limit(RLIMIT_MEMLOCK, size + SPARE);
        CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0 && locked_now() > size - SPARE);
        CHECK(madvise(data, DATA, MADV_DONTNEED) == -1); /* as for any locked page */
        const size_t before = locked_now();
        map_pages(SPARE / 2, PROT_READ | PROT_WRITE);
        CHECK(locked_now() == before + SPARE / 2);
    }
    burn_in_locked_memory();
    return ok();
}
