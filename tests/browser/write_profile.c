/* Writes a profile whose contents are known, for the browser tests: write_profile FILE <SCRIPT.
 * Each line of the script adds samples, after those of the line before:
 *
 *     TID THREAD_NAME STATE COUNT MICROSECONDS_EACH outer;inner
 *
 * Other lines start with a word:
 *
 *     note TEXT                        a fact about how the profile was taken
 *     labels KEY=VALUE KEY=VALUE...    of the samples that follow
 *     process PID STATUS COMMAND       starts a process, which will exit with that status
 *     allocate BLOCK BYTES outer;inner takes a millisecond; one is sampled for each 512 KiB
 *     free BLOCK                       likewise
 *     run                              makes the next process the first of another run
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
                  {"waiting", SAMPLE_OFF_CPU},
                  {"runnable", SAMPLE_OFF_CPU | SAMPLE_RUNNABLE}};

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
    image->sample.clock = strcmp(state, "in-step") == 0 ? CLOCKED_IN_STEP : CLOCKED_BY_PERF;
    if (image->sample.flags & SAMPLE_OFF_CPU)
        image->process.mode = MODE_WALL;
    synthetic_add(image, (struct record){RECORD_THREAD, .thread = {tid, name}});
    synthetic_stack(image, line, count);
}

struct script {
    const char *path;
    struct synthetic *image;
    uint32_t run, label_sets;
    uint64_t status;
    char command[BUFSIZ], pairs[BUFSIZ];
    size_t pairs_size;
};

static void start_process(struct script *script, uint32_t pid)
{
    const uint64_t now_ns = script->image ? script->image->sample.time_ns : SYNTHETIC_START_NS;

    if (script->image)
        synthetic_end(script->image, ENDED_BY_EXIT, script->status);
    script->image = synthetic_open(script->path, pid);
    script->image->header.run = script->run;
    script->image->span.start_ns = script->image->sample.time_ns = now_ns;
}

static void take_process(struct script *script, char *words)
{
    start_process(script, (uint32_t)strtoul(next_word(&words), NULL, 10));
    script->status = strtoull(next_word(&words), NULL, 10);
    snprintf(script->command, sizeof script->command, "%s", words);
    script->image->process.command = bytes_of_text(script->command);
    script->image->process.program = (struct bytes){script->command, strcspn(words, " ")};
}

static void take_labels(struct script *script, const char *words)
{
    script->pairs_size = strlen(words) + 1;
    for (size_t at = 0; at < script->pairs_size; at++)
        script->pairs[at] = (char)(strchr("= ", words[at]) ? 0 : words[at]);
    script->image->sample.labels = *words ? ++script->label_sets : 0;
}

static void take_samples(struct script *script, char *line)
{
    struct synthetic *image = script->image;
    const struct labels_record labels = {image->sample.labels, {script->pairs, script->pairs_size}};

    if (labels.id)
        synthetic_add(image, (struct record){RECORD_LABELS, .labels = labels});
    add_line(image, line);
    /* A stack's names must not be split from its samples by the end of a chunk. */
    if (image->encoder.sample_count >= 500)
        synthetic_flush(image);
}

static void take_event(struct synthetic *image, enum event_type kind, char *words)
{
    struct event_record event = {kind, .block = strtoull(words, &words, 10), .period = 512 << 10};

    event.amount = strtoull(words, &words, 10);
    image->process.heap_period = event.period;
    image->sample.time_ns += NS_PER_MS;
    synthetic_event(image, words + strspn(words, " "), event);
}

/* What follows the word, if the line starts with it. */
static char *after(char *line, const char *word)
{
    return strncmp(line, word, strlen(word)) == 0 ? line + strlen(word) : NULL;
}

static void take_contents(struct script *script, char *line)
{
    if (!script->image)
        start_process(script, 100);
    if (after(line, "labels "))
        take_labels(script, after(line, "labels "));
    else if (after(line, "note "))
        synthetic_add(
            script->image,
            (struct record){RECORD_NOTE, .note = {bytes_of_text(after(line, "note ")), NOTE_FACT}});
    else if (after(line, "allocate "))
        take_event(script->image, EVENT_ALLOCATION, after(line, "allocate "));
    else if (after(line, "free "))
        take_event(script->image, EVENT_FREE, after(line, "free "));
    else
        take_samples(script, line);
}

static void take_line(struct script *script, char *line)
{
    char *const process = after(line, "process ");

    if (after(line, "run"))
        script->run++;
    else if (process)
        take_process(script, process);
    else
        take_contents(script, line);
}

int main(int count, char **arguments)
{
    char line[BUFSIZ];

    if (count != 2) {
        fputs("usage: write_profile FILE <SCRIPT\n", stderr);
        return EXIT_FAILURE;
    }
    struct script script = {.path = arguments[1], .run = 1};
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        take_line(&script, line);
    }
    if (script.image)
        synthetic_end(script.image, ENDED_BY_EXIT, script.status);
    return EXIT_SUCCESS;
}
