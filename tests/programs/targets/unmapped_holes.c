/* Unmaps a range and counts on it staying free while it computes, as one that will map it again
 * with MAP_FIXED does. */
#include "target.h"

enum { HOLE_BYTES = 1 << 20, PLUGS = 2048 };

/* Its samples are large enough for a profiler's buffers to grow. */
BURN void burn_beside_hole(int depth)
{
    if (depth > 0)
        burn_beside_hole(depth - 1);
    else
        spin(0.2);
    __asm__ volatile("");
}

int main(void)
{
    const size_t page = getpagesize();

    for (int i = 0; i < PLUGS; i++) /* fills the gaps that the kernel would choose first */
        map_pages(page, PROT_NONE);
    char *const hole = map_pages(HOLE_BYTES, PROT_NONE);
    CHECK(munmap(hole, HOLE_BYTES) == 0);
    burn_beside_hole(3000);
    for (size_t at = 0; at < HOLE_BYTES; at += page)
        CHECK(mincore(hole + at, page, &(unsigned char){0}) == -1 && errno == ENOMEM);
    return ok();
}
