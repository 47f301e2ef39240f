#include "views/samples.h"

#include "views/terminal.h"

enum { THREAD_NAME_COLUMNS = 15 };

static void print_frames(const struct profile *profile, const id_array *frames, bool with_lines)
{
    for (size_t i = frames->count; i-- > 0;) {
        const struct frame *frame = &profile->frames.items[frames->items[i]];
        print_function(function_of(profile, frames->items[i]), ANY_WIDTH);
        if (with_lines && frame->line)
            print_styled(STYLE_FAINT,
                         phrase_of(" (%s:%u)", text_base_name(frame->file), frame->line).text,
                         ANY_WIDTH);
        if (i > 0)
            print_styled(STYLE_FAINT, " > ", ANY_WIDTH);
    }
}

static void print_labels(const struct profile *profile, uint32_t labels)
{
    for (const char *before = "  {"; labels; before = ", ") {
        const struct label *label = &profile->labels.items[labels];
        labels = label->next;
        fputs(before, stdout);
        text_print(stdout, label->key, ANY_WIDTH);
        putchar('=');
        text_print(stdout, label->value, ANY_WIDTH);
        fputs(labels ? "" : "}", stdout);
    }
}

void print_samples(const struct profile *profile, bool with_lines)
{
    const struct phrase heading =
        phrase_of("%11s %9s %8s %-*s  frames, outermost first", "time (s)", "weight", "tid",
                  THREAD_NAME_COLUMNS, "thread");
    id_array frames = {0};

    print_styled(STYLE_BOLD, heading.text, ANY_WIDTH);
    putchar('\n');
    FOR_EACH (sample, &profile->samples) {
        const struct thread *thread = &profile->threads.items[sample->thread];
        if (sample->time_ns)
            printf("%11.6f",
                   (double)(int64_t)(sample->time_ns - profile->recording.start_ns) / 1e9);
        else
            printf("%11s", "-");
        printf(" %9s %8u ", metric_format(&profile->metric, sample->value).text, thread->tid);
        const int used = text_print(stdout, *thread->name ? thread->name : "-", ANY_WIDTH);
        printf("%*s  ", used < THREAD_NAME_COLUMNS ? THREAD_NAME_COLUMNS - used : 0, "");
        profile_frames(profile, sample->stack, &frames);
        print_frames(profile, &frames, with_lines);
        print_labels(profile, sample->labels);
        putchar('\n');
    }
    array_free(&frames);
}
