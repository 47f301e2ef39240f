/* Writes a profile whose contents are known, for the browser tests: write_profile FILE <SCRIPT.
 * Each line of the script adds samples, after those of the line before:
 *
 *     TID THREAD_NAME STATE COUNT MICROSECONDS_EACH outer;inner
 *
 * A line that starts with "note " is a fact about how the profile was taken.
 */
#include <stdlib.h>

#include "support/synthetic.h"

static const char *next_word(char **line)
{
    const char *word = strsep(line, " ");

    if (!*line) {
        fputs("write_profile: a line has too few words\n", stderr);
        exit(EXIT_FAILURE);
    }
    return word;
}

static uint8_t flags_of(const char *state)
{
    static const struct {
        const char *state;
        uint8_t flags;
    } states[] = {{"kernel", SAMPLE_KERNEL},
                  {"fault", SAMPLE_KERNEL | SAMPLE_PAGE_FAULT},
                  {"waiting", SAMPLE_WAITING},
                  {"runnable", SAMPLE_WAITING | SAMPLE_RUNNABLE}};

    for (size_t i = 0; i < sizeof states / sizeof *states; i++) {
        if (strcmp(state, states[i].state) == 0)
            return states[i].flags;
    }
    return 0;
}

static void add_line(struct synthetic *image, char *line)
{
    const uint32_t tid = (uint32_t)strtoul(next_word(&line), NULL, 10);
    const struct bytes name = bytes_of_text(next_word(&line));
    const char *state = next_word(&line);
    const int count = (int)strtol(next_word(&line), NULL, 10);

    image->sample.tid = tid;
    image->sample.weight_ns = strtoull(next_word(&line), NULL, 10) * 1000;
    image->sample.flags = flags_of(state);
    if (image->sample.flags & SAMPLE_WAITING)
        image->process.mode = MODE_WALL;
    synthetic_add(image, (struct record){RECORD_THREAD, .thread = {tid, name}});
    synthetic_stack(image, strsep(&line, "\n"), count);
}

int main(int count, char **arguments)
{
    char line[BUFSIZ];

    if (count != 2) {
        fputs("usage: write_profile FILE <SCRIPT\n", stderr);
        return EXIT_FAILURE;
    }
    struct synthetic *image = synthetic_open(arguments[1], 100);
    while (fgets(line, sizeof line, stdin)) {
        if (strncmp(line, "note ", 5) == 0)
            synthetic_add(
                image, (struct record){RECORD_NOTE,
                                       .note = {{line + 5, strcspn(line + 5, "\n")}, NOTE_FACT}});
        else
            add_line(image, line);
        /* A stack's names must not be split from its samples by the end of a chunk. */
        if (image->encoder.sample_count >= 500)
            synthetic_flush(image);
    }
    synthetic_end(image, ENDED_BY_EXIT, 0);
    return EXIT_SUCCESS;
}
