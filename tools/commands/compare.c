#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "commands/comparing.h"
#include "commands/options.h"
#include "commands/output.h"
#include "commands/recording.h"
#include "commands/series.h"
#include "launch/child.h"
#include "launch/shell_line.h"

enum { USUAL_RUNS = 5, COMMAND_COLUMNS = 48, OPEN_FOLDERS = 4 };

static const struct option options[] = {
    {"runs", 0, "COUNT", "runs of each command (default 5)"},
    {"output", 'o', "DIR", "keep the runs in this folder; with --html, the report's file"},
    {0},
};

struct contest {
    const struct arguments *arguments;
    struct diff_request request;
    int runs;
    char folders[SIDES][PATH_MAX + sizeof "/before"];
    text_array words[SIDES];
    struct run_series series[SIDES];
};

static void show_progress(int turn, int turns, const char *command)
{
    if (!isatty(STDERR_FILENO))
        return;
    fputs("\r\033[K", stderr);
    if (command) {
        fprintf(stderr, "sampler: run %d of %d: ", turn + 1, turns);
        text_print(stderr, command, COMMAND_COLUMNS);
    }
    fflush(stderr);
}

/* Gives a wait status. A B B A gives both sides the same part in a steady drift. */
static int take_turn(struct contest *contest, int turn)
{
    struct run_series *series = &contest->series[(turn + 1) / 2 % 2 ? AFTER : BEFORE];

    show_progress(turn, SIDES * contest->runs, series->title);
    const int ending = series_record(series);
    show_progress(turn, SIDES * contest->runs, NULL);
    return ending;
}

static int record_in_turn(struct contest *contest, const char *folder)
{
    struct arena arena = {0};
    int ending = 0;

    for (enum side side = BEFORE; side < SIDES && !ending; side++) {
        struct run_series *series = &contest->series[side];
        snprintf(contest->folders[side], sizeof contest->folders[side], "%s/%s", folder,
                 side_name(side));
        series->title = contest->request.titles[side];
        contest->words[side] = shell_line_words(series->title, &arena);
        series->folder = contest->folders[side];
        series->words = &contest->words[side];
        series->is_quiet = true;
        ending = W_EXITCODE(
            backend_for_command(&series->backend, contest->arguments, series->words->items[0]), 0);
        if (!ending && !series_begin(series))
            ending = W_EXITCODE(STATUS_FAILED, 0);
    }
    for (enum side side = BEFORE; side < SIDES && !ending; side++)
        ending = series_warm_up(&contest->series[side]);
    for (int turn = 0; turn < SIDES * contest->runs && !ending; turn++)
        ending = take_turn(contest, turn);
    for (enum side side = BEFORE; side < SIDES; side++) {
        if (!series_end(&contest->series[side], !ending) && !ending)
            ending = W_EXITCODE(STATUS_FAILED, 0);
        array_free(&contest->words[side]);
    }
    arena_free(&arena);
    return ending;
}

/* In a child, so that the parent can clear up after Ctrl-C or a closed pipe. */
static int judge(const void *context)
{
    const struct contest *contest = context;
    const char *folders[] = {contest->folders[BEFORE], contest->folders[AFTER], NULL};
    const struct arguments arguments = {contest->arguments->options, {folders, SIDES, SIDES}};

    return output_finish(diff_request_answer(&contest->request, &arguments));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int hold(struct contest *contest, const char *kept_folder)
{
    const char *parent = getenv("TMPDIR");
    char temporary[PATH_MAX];

    child_hold_signals();
    snprintf(temporary, sizeof temporary, "%s/sampler-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!kept_folder && !mkdtemp(temporary)) {
        complain("cannot make the folder %s: %s", temporary, strerror(errno));
        return STATUS_FAILED;
    }
    const int failure = record_in_turn(contest, kept_folder ? kept_folder : temporary);
    const int ending = failure ? failure : child_run(judge, contest);

    if (!failure &&
        (ending == W_EXITCODE(STATUS_FAILED, 0) || ending == W_EXITCODE(STATUS_WRONG_USAGE, 0)))
        complain("the runs are kept: sampler diff %s %s", contest->folders[BEFORE],
                 contest->folders[AFTER]);
    else if (!kept_folder)
        nftw(temporary, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return child_pass_on(ending);
}

/* Found out after the runs, a value that they lack would waste them. */
static bool record_wanted_value(const char *name)
{
    const enum value value = value_named(name);

    if (value)
        setenv(VALUE_BIT(value) & HEAP_VALUES ? "SAMPLER_HEAP" : "SAMPLER_LOCKS", "on", false);
    return value || !name || strcmp(name, "cpu") == 0 || strcmp(name, "wall") == 0 ||
           complain("there is no value called %s; choose from cpu%s", name,
                    value_names(HEAP_VALUES | LOCK_VALUES).text);
}

static int run(const struct arguments *arguments)
{
    struct contest contest = {.arguments = arguments, .runs = USUAL_RUNS};
    const char *const *lines = arguments->operands.items;
    const char *output = option_value(arguments, "output");

    if (arguments->operands.count != SIDES || !*lines[BEFORE] || !*lines[AFTER]) {
        complain("compare takes two commands, each in quotes: sampler compare './old x' './new x'");
        return STATUS_WRONG_USAGE;
    }
    if (!option_count(arguments, "runs", MOST_RUNS, &contest.runs) ||
        !series_parse(&contest.series[BEFORE], arguments, BEFORE, SIDES) ||
        !series_parse(&contest.series[AFTER], arguments, AFTER, SIDES) ||
        !diff_request_parse(&contest.request, arguments) ||
        !record_wanted_value(option_value(arguments, "value")) ||
        !recording_export_settings(arguments))
        return STATUS_WRONG_USAGE;
    return hold(&contest, output && *output && !option_value(arguments, "html") ? output : NULL);
}

const struct command compare_command = {
    .name = "compare",
    .operands = "'OLD COMMAND' 'NEW COMMAND'",
    .summary = "Record two commands alternately, and show whether the new one is faster",
    .options = options,
    .shared_options = {series_options, comparing_options, recording_options},
    .reads_profiles = true,
    .run = run,
};
