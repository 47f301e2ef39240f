#include "base/message.h"
#include "commands/options.h"

static const struct option options[] = {
    {"output", 'o', "FILE", "file or folder; %n program, %p pid, %h host, %t time"},
    {"interval", 0, "TIME", "between samples: 1ms (default), 250us, 10000Hz"},
    {"clock", 0, "CLOCK", "auto (default), itimer, or wall to sample waiting too"},
    {"start", 0, "WHEN", "now (default), a delay such as 30s, or manual"},
    {"toggle", 0, "SIGNAL", "pause and resume on this signal, such as USR2"},
    {"rotate", 0, "TIME", "start a new file this often"},
    {"keep", 0, "COUNT", "keep only this many of the newest rotated files"},
    {0},
};

static int run(const struct arguments *arguments)
{
    if (arguments->operands.count == 0) {
        complain("record needs a command to run: sampler record -- COMMAND...");
        return STATUS_WRONG_USAGE;
    }
    complain("record needs the library, which this build does not have");
    return STATUS_FAILED;
}

const struct command record_command = {
    .name = "record",
    .operands = "[--] COMMAND...",
    .summary = "Run a command and sample it",
    .options = options,
    .runs_a_command = true,
    .run = run,
};
