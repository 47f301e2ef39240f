#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "commands/dumping.h"
#include "commands/options.h"
#include "commands/recording.h"
#include "commands/series.h"
#include "launch/child.h"

static const struct option options[] = {
    {"output", 'o', "FILE", "file or folder; %n program, %p pid, %h host, %t time"},
    {"runs", 0, "COUNT", "record this many runs, into the folder that -o names"},
    {"pid", 'p', "PID", "attach to running processes, such as 12,34, and their children"},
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
            return complain("--%s needs --runs", option->name);
    }
    return true;
}

static bool parse_pids(const struct arguments *arguments, id_array *pids)
{
    text_array lists = option_values(arguments, "pid");
    bool ok = true;

    FOR_EACH (list, &lists)
        ok = ok && pids_parse(*list, pids);
    array_free(&lists);
    return ok;
}

static int record_processes(const struct arguments *arguments)
{
    const text_array *words = &arguments->operands;
    struct backend backend;
    id_array pids = {0};
    int status = STATUS_WRONG_USAGE;

    if (option_value(arguments, "runs"))
        complain("-p records a process that is running, so it takes no --runs");
    else if (words->count > 0 && isdigit((unsigned char)*words->items[0]) &&
             !words->items[0][strspn(words->items[0], "0123456789")])
        complain("-p takes several pids with commas between them, or in quotes: -p 12,%s",
                 words->items[0]);
    else if (parse_pids(arguments, &pids))
        status = backend_for_processes(&backend, arguments, &pids);
    if (status == STATUS_DONE) {
        struct attach_request request = backend_request(backend);
        request.describe_waits = dumping_describe_waits;
        status = attach_record_processes(&request, &pids, words->count > 0 ? words : NULL);
    }
    array_free(&pids);
    return status;
}

static int run(const struct arguments *arguments)
{
    const text_array *words = &arguments->operands;
    const char *output = option_value(arguments, "output");
    struct run_series series = {.title = words->items[0], .folder = output, .words = words};
    int runs = 0;

    if (!option_count(arguments, "runs", MOST_RUNS, &runs) ||
        !recording_export_settings(arguments) ||
        !(runs > 0 ? series_parse(&series, arguments, 0, 1) : has_no_series_option(arguments)))
        return STATUS_WRONG_USAGE;
    if (output)
        setenv("SAMPLER_OUTPUT", output, 1);
    if (option_value(arguments, "pid"))
        return record_processes(arguments);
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
    .operands = "[--] COMMAND... | -p PID [-- sleep 10]",
    .summary = "Profile a command, or attach to a running process",
    .options = options,
    .shared_options = {series_options, recording_options},
    .runs_a_command = true,
    .run = run,
};
