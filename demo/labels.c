/* A server in miniature: one function does the work for every kind of request, and labels tell the
 * requests apart. It profiles itself, and leaves its warm-up out.
 *
 *     make build/demo/labels && build/demo/labels && build/sampler report --by label:route
 */
#include <sampler.h>
#include <stdio.h>

static __attribute__((noinline)) void render(long rows)
{
    for (volatile long row = 0; row < rows; row++)
        continue;
}

static void serve(const char *route, long rows)
{
    sampler_label("route", route);
    render(rows);
    sampler_label("route", NULL);
}

int main(void)
{
    render(50000000);
    if (sampler_start("labels.prof") != 0) {
        perror("sampler_start");
        return 1;
    }
    for (int request = 0; request < 300; request++) {
        serve("/search", 3000000);
        serve("/home", 1000000);
    }
    return sampler_stop() != 0;
}
