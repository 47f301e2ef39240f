#include "views/header.h"

#include <string.h>
#include <sys/param.h>

#include "model/summary.h"
#include "views/terminal.h"

enum { MOST_KINDS_OF_ENDING = 6, TITLE_COLUMNS = 48 };

/* Adds a fact to a line of them that has reached `*column`, or starts another line. */
static void print_fact(int *column, const char *separator, struct phrase fact)
{
    const int columns = terminal()->columns;

    if (*column > 0) {
        const bool fits = *column + text_width(separator) + 2 + text_width(fact.text) <= columns;
        printf("%s%s", separator, fits ? " " : "\n  ");
        *column = fits ? *column + text_width(separator) + 1 : 2;
    }
    *column += text_print(stdout, fact.text, columns - *column - 1);
}

static void end_line(int *column)
{
    if (*column > 0)
        putchar('\n');
    *column = 0;
}

static void print_extent(const struct profile *profile, int *column)
{
    const struct phrase time = in_time_units(profile->total.ns);
    const struct phrase samples = counted(profile->total.samples, "sample");
    const char *clock = summary_clock(profile);

    if (profile->has_bare_counts || profile->total.samples == 0) {
        print_fact(column, ":", samples);
        return;
    }
    if (profile->is_wall_clock || profile->total.waiting_ns > 0)
        print_fact(column, ":",
                   phrase_of("%s of thread time (%s running, %s waiting)", time.text,
                             in_time_units(profile->total.ns - profile->total.waiting_ns).text,
                             in_time_units(profile->total.waiting_ns).text));
    else
        print_fact(column, ":", phrase_of("%s of CPU", time.text));
    print_fact(column, ",",
               phrase_of("%s (one every %s)", samples.text,
                         in_time_units(summary_achieved_interval_ns(profile)).text));
    if (strcmp(clock, "unknown") != 0)
        print_fact(column, ",", phrase_of("%s clock", clock));
}

static void print_population(const struct profile *profile, int *column)
{
    double threads = 0, processes = 0;

    FOR_EACH (thread, &profile->threads)
        threads += thread->tid != 0 && thread->amount.samples > 0;
    FOR_EACH (process, &profile->processes)
        processes += summary_lists_process(profile, process);
    if (threads > 0)
        print_fact(column, ",", counted(threads, "thread"));
    if (processes > 1)
        print_fact(column, ",", counted(processes, "process"));
    if (profile->file_count > 1)
        print_fact(column, ",", counted((double)profile->file_count, "file"));
}

struct ending_count {
    struct phrase words;
    double processes;
};

static void print_endings(const struct profile *profile, int *column)
{
    struct ending_count kinds[MOST_KINDS_OF_ENDING + 1] = {
        [MOST_KINDS_OF_ENDING] = {{"other (see --by process)"}, 0}};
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
        kind->processes++;
        total++;
    }
    for (size_t i = 0; i < LENGTH(kinds) && kinds[i].processes > 0; i++) {
        const bool is_over = strcmp(kinds[0].words.text, "still running") != 0;
        const struct phrase count =
            phrase_of(" %s%s", glyph("×", "x"), in_digits(kinds[i].processes).text);
        print_fact(column, i == 0 ? ";" : ",",
                   phrase_of("%s%s%s", i == 0 && is_over ? "ended: " : "", kinds[i].words.text,
                             total > 1 ? count.text : ""));
    }
}

static void print_flaw(const struct profile *profile, int *column, struct amount amount,
                       const char *thing, const char *flaw)
{
    if (amount.samples > 0)
        print_fact(column, ";",
                   phrase_of("%s %s (%.1f%%)", counted(amount.samples, thing).text, flaw,
                             percent_of(amount.ns, profile->total.ns)));
}

/* A command that is too long loses its folder first. */
static const char *short_title(const char *title)
{
    const char *slash = memrchr(title, '/', strcspn(title, " "));

    return slash && text_width(title) > TITLE_COLUMNS ? slash + 1 : title;
}

void print_header(const struct profile *profile)
{
    int column = print_styled(STYLE_BOLD, short_title(summary_title(profile)),
                              MIN(TITLE_COLUMNS, terminal()->columns - 1));

    print_extent(profile, &column);
    print_population(profile, &column);
    end_line(&column);

    if (profile->file_count == 1 && summary_title(profile) != profile->source)
        print_fact(&column, "", phrase_of("%s", profile->source));
    print_endings(profile, &column);
    if (profile->lost_samples > 0)
        print_fact(&column, ";",
                   phrase_of("%s lost", counted(profile->lost_samples, "sample").text));
    print_flaw(profile, &column, profile->cut, "stack", "cut");
    print_flaw(profile, &column, profile->unwalked, "sample", "not walked by the VM");
    if (profile->is_filtered)
        print_fact(&column, ";",
                   phrase_of("shares are of the %.1f%% that passes the filters",
                             percent_of(profile->total.ns, profile->read_ns)));
    end_line(&column);
}
