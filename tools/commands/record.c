#include <unistd.h>

#include "base/message.h"
#include "commands/options.h"
#include "commands/recording.h"
#include "commands/series.h"
#include "launch/child.h"

static const struct option options[] = {
    {"output", 'o', "FILE", "file or folder; %n program, %p pid, %h host, %t time"},
    {"runs", 0, "COUNT", "run it this many times, into the folder that -o names"},
    {0},
};

static int record_runs(const text_array *words, const char *folder, int runs)
{
    struct run_series series = {.folder = folder, .words = words};
    int ending = 0;

    if (!folder || !*folder) {
        complain("--runs needs a folder for the runs: sampler record --runs %d -o FOLDER", runs);
        return STATUS_WRONG_USAGE;
    }
    if (!series_begin(&series))
        return STATUS_FAILED;
    child_hold_signals();
    while (!ending && series.count < runs) {
        if (isatty(STDERR_FILENO))
            complain("run %d of %d", series.count + 1, runs);
        ending = series_record(&series);
    }
    if (ending)
        series_complain(&series, words->items[0], ending);
    return child_pass_on(ending);
}

static int run(const struct arguments *arguments)
{
    const char *output = option_value(arguments, "output");
    int runs = 0;

    if (arguments->operands.count == 0) {
        complain("record needs a command to run: sampler record -- COMMAND...");
        return STATUS_WRONG_USAGE;
    }
    if (!option_count(arguments, "runs", MOST_RUNS, &runs) || !recording_export_settings(arguments))
        return STATUS_WRONG_USAGE;
    if (runs > 0)
        return record_runs(&arguments->operands, output, runs);

    /* The command takes this process's place, so its status, signals and terminal are its own. */
    if (output)
        setenv("SAMPLER_OUTPUT", output, 1);
    recording_check_program(arguments->operands.items[0]);
    return recording_exec(&arguments->operands);
}

const struct command record_command = {
    .name = "record",
    .operands = "[--] COMMAND...",
    .summary = "Run a command and sample it",
    .options = options,
    .shared_options = {recording_options},
    .runs_a_command = true,
    .run = run,
};
