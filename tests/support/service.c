#include "support/service.h"

#include "support/shell.h"
#include "support/synthetic.h"

void write_service(void)
{
    static const char first[] = "route\0/a", second[] = "route\0/b";
    struct synthetic *image = synthetic_open("service.prof", 100);

    synthetic_add(image, (struct record){RECORD_LABELS, .labels = {1, {first, sizeof first}}});
    synthetic_add(image, (struct record){RECORD_LABELS, .labels = {2, {second, sizeof second}}});
    synthetic_add(image, (struct record){RECORD_THREAD, .thread = {101, bytes_of_text("worker")}});
    image->process.mode = MODE_WALL;
    image->sample.labels = 1;
    synthetic_stack(image, "<module>;parse;parse;std::map<int, int>::find(int)", 300);
    image->sample.labels = 2;
    image->sample.tid = 101;
    synthetic_stack(image, "work;render", 200);
    image->sample.flags = SAMPLE_OFF_CPU;
    image->sample.weight_ns = 500 * NS_PER_MS;
    synthetic_stack(image, "work;poll", 1);
    synthetic_end(image, ENDED_BY_ROTATION, 0);
    shell_output("sampler export --format pprof -o service.pb.gz service.prof");
}
