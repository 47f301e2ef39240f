/* Takes apart the lines that `perf script` prints. Each call cuts up the line that it is given, and
 * what it fills in points into that line.
 *
 *     indexer 4100/4102 [003] 512.001000:    1000000 cpu-clock:u:
 *             55d0c0de1180 tokenize+0x20 (/opt/indexer)
 */
#ifndef IMPORT_PERF_LINE_H
#define IMPORT_PERF_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* The first line of a sample. `perf script -F` can leave out any field: it is then 0 or "". */
struct perf_heading {
    const char *command;
    uint32_t pid, tid;
    bool has_time;
    double period;
    const char *event; /* without its PMU and its modifiers */
    char *rest;        /* where there are no call graphs, the sample's one frame */
};

struct perf_frame {
    uint64_t address;
    const char *symbol; /* without its offset */
    const char *binary; /* or "" */
    bool is_inlined;
};

/* These leave a line of another kind as it was, and return false. */
bool perf_heading_parse(char *line, struct perf_heading *heading);
bool perf_frame_parse(char *line, struct perf_frame *frame);

#endif
