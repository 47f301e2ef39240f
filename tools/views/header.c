#include "views/header.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/summary.h"
#include "analysis/unsampled.h"
#include "views/terminal.h"

enum { MOST_KINDS_OF_ENDING = 6, TITLE_COLUMNS = 48 };

/* What a line may lose where it wraps, and what the count of further notes takes. */
enum { WRAP_COLUMNS = 8, COUNT_COLUMNS = 20 };

struct lines {
    int column; /* that the line in hand has reached */
    int count;  /* of those before it */
};

/* Adds a fact to the line in hand, or starts another line. */
static void print_fact(struct lines *lines, const char *separator, struct phrase fact)
{
    const int columns = terminal()->columns;

    if (lines->column > 0) {
        const bool fits =
            lines->column + text_width(separator) + 2 + text_width(fact.text) <= columns;
        printf("%s%s", separator, fits ? " " : "\n  ");
        lines->column = fits ? lines->column + text_width(separator) + 1 : 2;
        lines->count += !fits;
    }
    lines->column += text_print(stdout, fact.text, columns - lines->column - 1);
}

static void end_line(struct lines *lines)
{
    if (lines->column > 0) {
        putchar('\n');
        lines->count++;
    }
    lines->column = 0;
}

static double time_marked(const struct profile *profile, uint8_t flag)
{
    double ns = 0;

    FOR_EACH (tally, &profile->tallies)
        ns += profile->stacks.items[tally->stack].flags & flag ? tally->amount.value : 0;
    return ns;
}

static void print_thread_time(const struct profile *profile, struct lines *lines)
{
    const struct amount total = profile->totals.all;
    const double runnable_ns = time_marked(profile, SAMPLE_RUNNABLE);
    const double stopped_ns = time_marked(profile, SAMPLE_STOPPED);
    const double gil_ns = time_marked(profile, SAMPLE_GIL);
    const struct phrase runnable = phrase_of("%s of it runnable", in_time_units(runnable_ns).text);
    const struct phrase stopped = phrase_of("%s of it stopped", in_time_units(stopped_ns).text);
    struct phrase parts[5] = {
        phrase_of("(%s running", in_time_units(total.value - total.waiting).text),
        phrase_of("%s waiting", in_time_units(total.waiting).text)};
    size_t count = 2;

    if (gil_ns > 0)
        parts[count++] = phrase_of("%s of it for the GIL", in_time_units(gil_ns).text);
    if (runnable_ns > 0)
        parts[count++] = runnable;
    if (stopped_ns > 0)
        parts[count++] = stopped;
    print_fact(lines, ":", phrase_of("%s of thread time", in_time_units(total.value).text));
    for (size_t i = 0; i < count; i++)
        print_fact(lines, i ? "," : "", phrase_of("%s%s", parts[i].text, i + 1 < count ? "" : ")"));
}

static void print_extent(const struct profile *profile, struct lines *lines)
{
    const bool is_timed = metric_is_clock(&profile->metric) && profile->totals.all.samples > 0;
    const struct phrase samples = counted(profile->totals.all.samples, "sample");
    const struct phrase elapsed = summary_elapsed(profile);
    const enum clock clock = summary_clock(profile);

    if (is_timed && (clock == CLOCK_WALL || profile->totals.all.waiting > 0))
        print_thread_time(profile, lines);
    else
        print_fact(lines, ":",
                   is_timed || !metric_is_clock(&profile->metric) ? summary_total(profile)
                                                                  : samples);
    if (is_timed)
        print_fact(lines, ",",
                   phrase_of("%s (one every %s)", samples.text,
                             in_time_units(summary_achieved_interval_ns(profile)).text));
    else if (profile->query.value == VALUE_PEAK_SPACE &&
             profile->heap.peak_ns > profile->recording.start_ns &&
             profile->recording.file_count == 1)
        print_fact(
            lines, "",
            phrase_of(
                "(at %s)",
                in_time_units((double)(profile->heap.peak_ns - profile->recording.start_ns)).text));
    if (profile_is_of_events(profile))
        print_fact(lines, ",", samples);
    if (*elapsed.text)
        print_fact(lines, ",", elapsed);
    if (is_timed && clock != CLOCK_UNKNOWN)
        print_fact(lines, ",", phrase_of("%s clock", clock_name(clock)));
}

static void print_population(const struct profile *profile, struct lines *lines)
{
    double threads = 0, processes = 0;

    FOR_EACH (thread, &profile->threads)
        threads += thread->tid != 0 && thread->amount.samples > 0;
    FOR_EACH (process, &profile->processes)
        processes += summary_lists_process(profile, process);
    if (threads > 0)
        print_fact(lines, ",", counted(threads, "thread"));
    if (processes > 1)
        print_fact(lines, ",", counted(processes, "process"));
    if (profile->recording.file_count > 1)
        print_fact(lines, ",", counted((double)profile->recording.file_count, "file"));
}

struct ending_count {
    struct phrase words;
    double processes;
    bool is_running;
};

static void print_endings(const struct profile *profile, struct lines *lines)
{
    struct ending_count kinds[MOST_KINDS_OF_ENDING + 1] = {
        [MOST_KINDS_OF_ENDING] = {{"other (see --by process)"}, 0, false}};
    double total = 0;

    FOR_EACH (process, &profile->processes) {
        if (!summary_lists_process(profile, process) || process->pid == 0)
            continue;
        const struct phrase words = summary_ending(process);
        struct ending_count *kind = kinds;
        while (kind < kinds + MOST_KINDS_OF_ENDING && kind->processes > 0 &&
               strcmp(kind->words.text, words.text) != 0)
            kind++;
        if (kind < kinds + MOST_KINDS_OF_ENDING)
            kind->words = words;
        kind->is_running = process->state == PROCESS_RUNNING;
        kind->processes++;
        total++;
    }
    for (size_t i = 0; i < LENGTH(kinds) && kinds[i].processes > 0; i++) {
        const struct phrase count =
            phrase_of(" %s%s", glyph("×", "x"), in_digits(kinds[i].processes).text);
        print_fact(lines, i == 0 ? ";" : ",",
                   phrase_of("%s%s%s", i == 0 && !kinds[0].is_running ? "ended: " : "",
                             kinds[i].words.text, total > 1 ? count.text : ""));
    }
}

static void print_flaw(const struct profile *profile, struct lines *lines, struct amount amount,
                       const char *thing, const char *flaw)
{
    if (amount.samples > 0)
        print_fact(lines, ";",
                   phrase_of("%s %s (%.1f%%)", counted(amount.samples, thing).text, flaw,
                             percent_of(amount.value, profile->totals.all.value)));
}

/* A command that is too long loses its folder first. */
static const char *short_title(const char *title)
{
    const char *slash = memrchr(title, '/', strcspn(title, " "));

    return slash && text_width(title) > TITLE_COLUMNS ? slash + 1 : title;
}

static void print_words(struct lines *lines, const char *separator, const char *text)
{
    for (; *text; separator = "") {
        const int length = (int)strcspn(text, " ");
        print_fact(lines, separator, phrase_of("%.*s", length, text));
        text += length + (text[length] == ' ');
    }
}

static void print_off_cpu(const struct profile *profile, struct lines *lines)
{
    const double ns = summary_off_cpu_ns(profile);

    if (ns == 0)
        return;
    print_words(lines, "",
                phrase_of("Mostly waiting: at least %.0f%% of the elapsed time was off-CPU.",
                          floor(percent_of(ns, summary_elapsed_ns(profile))))
                    .text);
    print_fact(lines, "", phrase_of("To see where, record with --clock wall."));
    end_line(lines);
}

/* Notes are about the recording and not its result, so they share a line or two with any warnings.
 * The first is always whole. */
static void print_notes(const struct profile *profile, struct lines *lines)
{
    const int rows = profile->warnings.count > 0 ? 1 : 2;
    int room = rows * (terminal()->columns - WRAP_COLUMNS) - text_width("note:");
    size_t left = profile->notes.count;

    FOR_EACH (note, &profile->notes) {
        const bool is_first = note == profile->notes.items;
        room -= text_width(note->text) + 2;
        if (!is_first && room < (left > 1 ? COUNT_COLUMNS : 0))
            break;
        if (is_first)
            print_fact(lines, "", phrase_of("note:"));
        print_words(lines, is_first ? "" : ";", note->text);
        left--;
    }
    if (left > 0)
        print_fact(lines, "", phrase_of("(%zu more in --json)", left));
    end_line(lines);
}

int print_header(const struct profile *profile)
{
    const struct unsampled unsampled = unsampled_of(profile);
    struct lines lines = {.column = print_styled(STYLE_BOLD, short_title(summary_title(profile)),
                                                 MIN(TITLE_COLUMNS, terminal()->columns - 1))};

    print_extent(profile, &lines);
    print_population(profile, &lines);
    end_line(&lines);

    if (profile->recording.file_count == 1 && summary_title(profile) != profile->recording.source)
        print_fact(&lines, "", phrase_of("%s", profile->recording.source));
    print_endings(profile, &lines);
    if (unsampled_is_notable(&unsampled))
        print_fact(&lines, ";", phrase_of("%s of CPU unsampled", in_time_units(unsampled.ns).text));
    if (profile->totals.lost_samples > 0)
        print_fact(&lines, ";",
                   phrase_of("%s lost", counted(profile->totals.lost_samples, "sample").text));
    print_flaw(profile, &lines, profile->totals.truncated, "stack", "truncated");
    print_flaw(profile, &lines, profile->totals.unwalked, "sample", "not walked by the VM");
    if (profile->totals.is_filtered &&
        (profile->totals.unfiltered > profile->totals.all.value || !profile_is_of_events(profile)))
        print_fact(&lines, ";",
                   phrase_of("shares are of the %.1f%% that passes the filters",
                             percent_of(profile->totals.all.value, profile->totals.unfiltered)));
    end_line(&lines);

    print_off_cpu(profile, &lines);
    print_notes(profile, &lines);
    return lines.count;
}
