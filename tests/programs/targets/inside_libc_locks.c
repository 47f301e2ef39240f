/* Threads spend their time holding the locks of malloc and of the loader. No hang. */
#include "target.h"
#include <link.h>

BURN int burn_in_dl_iterate_phdr(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    spin(0.001);
    return 1;
}

BURN void burn_in_malloc(void)
{
    void *volatile blocks[64];
    FOR_CPU (0.002) {
        for (int i = 0; i < COUNT(blocks); i++)
            blocks[i] = malloc(2000 + 300 * i);
        for (int i = 0; i < COUNT(blocks); i++)
            free(blocks[i]);
    }
}

static void *worker(void *unused)
{
    for (int round = 0; round < 75; round++) {
        burn_in_malloc();
        dl_iterate_phdr(burn_in_dl_iterate_phdr, NULL);
    }
    return unused;
}

int main(void)
{
    run_threads(4, worker);
    return ok();
}
