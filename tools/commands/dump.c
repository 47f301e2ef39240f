#include "attach/attach.h"
#include "base/message.h"
#include "commands/dumping.h"
#include "commands/options.h"
#include "views/thread_dump.h"

static const struct option options[] = {
    {"pid", 'p', "PID", "the process, in place of the operand"},
    {"json", 0, NULL, "print JSON, with one entry for each thread"},
    {"interpreter", 0, NULL, "show the Python interpreter's own native frames"},
    {"symbols", 0, "DIR", "also look here for binaries and debug files"},
    {"debuginfod", 0, NULL, "download debug files from $DEBUGINFOD_URLS"},
    {0},
};

static bool print(const struct snapshot *snapshot, const struct arguments *arguments)
{
    struct symbol_options symbols = {option_values(arguments, "symbols"),
                                     option_value(arguments, "debuginfod") != NULL};
    const struct hiding hiding = {.shows_interpreter =
                                      option_value(arguments, "interpreter") != NULL};
    struct profile profile;
    const bool ok = dumping_read(&profile, snapshot, &symbols, &hiding);

    if (ok) {
        struct thread_dump dump = thread_dump_of(&profile, snapshot->pid, &snapshot->threads);
        FOR_EACH (warning, &profile.warnings)
            complain("%s", warning->text);
        (option_value(arguments, "json") ? print_thread_dump_json : print_thread_dump)(&dump);
        thread_dump_free(&dump);
    }
    profile_free(&profile);
    array_free(&symbols.folders);
    return ok;
}

static bool dump_process(uint32_t pid, const struct arguments *arguments)
{
    struct snapshot snapshot;
    struct refusal refusal;

    if (refusal_of_proc())
        return complain("cannot dump process %u: %s", pid, refusal_of_proc());
    const int error = snapshot_take(&snapshot, pid, true);
    if (error)
        complain("cannot dump process %u: %s", pid, refusal_of_process(pid, error).text);
    else if (snapshot.pause_error)
        complain(
            "running threads have no stacks: %s",
            (attach_can_poll(&refusal) ? refusal_of_process(pid, snapshot.pause_error) : refusal)
                .text);
    const bool ok = !error && print(&snapshot, arguments);
    snapshot_free(&snapshot);
    return ok;
}

static int run(const struct arguments *arguments)
{
    text_array lists = option_values(arguments, "pid");
    id_array pids = {0};
    bool ok = true;
    int status = STATUS_WRONG_USAGE;

    FOR_EACH (operand, &arguments->operands)
        array_push(&lists, *operand);
    FOR_EACH (list, &lists)
        ok = ok && pids_parse(*list, &pids);
    if (ok && pids.count != 1)
        complain("dump takes one process: sampler dump PID");
    else if (ok)
        status = dump_process(pids.items[0], arguments) ? STATUS_DONE : STATUS_FAILED;
    array_free(&lists);
    array_free(&pids);
    return status;
}

const struct command dump_command = {
    .name = "dump",
    .operands = "PID",
    .summary = "Print the current stack and state of each thread of a process",
    .options = options,
    .run = run,
};
