/* A perf map, from the library's reading of it to the reader's names. It is written in pieces: one
 * after a form feed is added to the map, and one after a vertical tab takes its place. */
#include "signal/record/perf_map.h"

#include <unistd.h>

#include "base/text.h"
#include "fuzz/support/exercise.h"
#include "import/code_map.h"
#include "settings/duration.h"

static void take_news(struct code_map *map, struct profile *profile, uint64_t time_ns)
{
    struct code_record code = {.since_ns = time_ns};

    while (perf_map_next(&code)) {
        code_map_locate(map, profile, frame_address(code.address));
        code_map_add(map, &code);
        code_map_catch_up(map, profile);
        code_map_advance(map, time_ns);
        code_map_locate(map, profile, frame_address(code.address + code.size - 1));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool is_followed;
    const struct phrase path = phrase_of("/tmp/perf-%d.map", getpid());
    struct code_map map = {0};
    struct profile profile;

    if (!is_followed)
        perf_map_follow();
    is_followed = true;
    perf_map_rewind();
    profile_init(&profile);
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && data[end] != '\f' && data[end] != '\v')
            end++;
        FILE *file = fopen(path.text, start > 0 && data[start - 1] == '\f' ? "a" : "w");
        if (!file || fwrite(data + start, 1, end - start, file) != end - start || fclose(file))
            abort();
        take_news(&map, &profile, start * NS_PER_US);
    }
    unlink(path.text);
    code_map_free(&map);
    profile_free(&profile);
    return 0;
}
