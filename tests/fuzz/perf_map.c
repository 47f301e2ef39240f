/* A perf map, from the library's reading of it to the reader's names. It is written in pieces: one
 * after a form feed is added to the map, and one after a vertical tab takes its place. */
#include "signal/record/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include "fuzz/support/exercise.h"
#include "import/code_map.h"
#include "settings/duration.h"
#include "signal/record/code_table.h"

struct naming {
    struct code_table table;
    struct code_map map;
    struct profile profile;
    uint64_t time_ns;
};

static void sample_at(struct naming *naming, uint64_t address)
{
    struct code_record code = {.since_ns = naming->time_ns};

    if (code_table_use(&naming->table, frame_address(address), &code))
        code_map_add(&naming->map, &code);
    code_map_catch_up(&naming->map, &naming->profile);
    code_map_advance(&naming->map, naming->time_ns);
    code_map_locate(&naming->map, &naming->profile, frame_address(address));
}

static void take_line(void *owner, struct code_record *line)
{
    struct naming *naming = owner;

    sample_at(naming, line->address);
    if (code_table_add(&naming->table, line))
        code_map_add(&naming->map, line);
    sample_at(naming, line->address + line->size - 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct perf_map map = {AT_FDCWD, .user = PERF_MAP_OWN_USER};
    const char *path = perf_map_file_path((uint64_t)getpid(), map.path);
    struct naming naming = {0};

    profile_init(&naming.profile);
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && data[end] != '\f' && data[end] != '\v')
            end++;
        FILE *file = fopen(path, start > 0 && data[start - 1] == '\f' ? "a" : "w");
        if (!file || fwrite(data + start, 1, end - start, file) != end - start || fclose(file))
            abort();
        naming.time_ns = start * NS_PER_US;
        perf_map_read(&map, take_line, &naming);
    }
    unlink(path);
    code_table_free(&naming.table);
    code_map_free(&naming.map);
    profile_free(&naming.profile);
    return 0;
}
