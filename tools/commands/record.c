#include <unistd.h>

#include "base/message.h"
#include "commands/options.h"
#include "commands/recording.h"
#include "commands/series.h"
#include "launch/child.h"

enum { MOST_PID = 1 << 22 };

static const struct option options[] = {
    {"output", 'o', "FILE", "file or folder; %n program, %p pid, %h host, %t time"},
    {"runs", 0, "COUNT", "run it this many times, into the folder that -o names"},
    {"pid", 'p', "PID", "record this running process from outside, with its children"},
    {"duration", 0, "TIME", "with -p or --outside: stop recording after this long"},
    {0},
};

static int record_runs(struct run_series *series, int runs)
{
    if (!series->folder || !*series->folder) {
        complain("--runs needs a folder for the runs: sampler record --runs %d -o FOLDER", runs);
        return STATUS_WRONG_USAGE;
    }
    child_hold_signals();
    if (!series_begin(series))
        return STATUS_FAILED;
    int ending = series_warm_up(series);
    while (!ending && series->count < runs) {
        if (isatty(STDERR_FILENO))
            complain("run %d of %d", series->count + 1, runs);
        ending = series_record(series);
    }
    return series_end(series, !ending) || ending ? child_pass_on(ending) : STATUS_FAILED;
}

static bool has_no_series_option(const struct arguments *arguments)
{
    for (const struct option *option = series_options; option->name; option++) {
        if (option_value(arguments, option->name))
            return complain("--%s goes with --runs", option->name);
    }
    return true;
}

static int record_process(const struct arguments *arguments, int pid)
{
    struct backend backend;

    if (arguments->operands.count > 0 || option_value(arguments, "runs")) {
        complain("-p records a process that is running, so it takes no %s",
                 arguments->operands.count > 0 ? "command" : "--runs");
        return STATUS_WRONG_USAGE;
    }
    const int status = backend_for_process(&backend, arguments);
    if (status != STATUS_DONE)
        return status;
    const struct attach_request request = backend_request(backend);
    return attach_record_process(&request, (uint32_t)pid) ? STATUS_DONE : STATUS_FAILED;
}

static int run(const struct arguments *arguments)
{
    const text_array *words = &arguments->operands;
    const char *output = option_value(arguments, "output");
    struct run_series series = {.title = words->items[0], .folder = output, .words = words};
    int runs = 0, pid = 0;

    if (!option_count(arguments, "runs", MOST_RUNS, &runs) ||
        !option_count(arguments, "pid", MOST_PID, &pid) || !recording_export_settings(arguments) ||
        !(runs > 0 ? series_parse(&series, arguments, 0, 1) : has_no_series_option(arguments)))
        return STATUS_WRONG_USAGE;
    if (output)
        setenv("SAMPLER_OUTPUT", output, 1);
    if (pid > 0)
        return record_process(arguments, pid);
    if (words->count == 0) {
        complain("record needs a command to run: sampler record -- COMMAND...");
        return STATUS_WRONG_USAGE;
    }
    const int status = backend_for_command(&series.backend, arguments, words->items[0]);
    if (status != STATUS_DONE)
        return status;
    return runs > 0 ? record_runs(&series, runs) : recording_run(words, series.backend);
}

const struct command record_command = {
    .name = "record",
    .operands = "[--] COMMAND... | -p PID",
    .summary = "Run a command and sample it, or sample a running process",
    .options = options,
    .shared_options = {series_options, recording_options},
    .runs_a_command = true,
    .run = run,
};
