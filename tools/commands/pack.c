#include "base/message.h"
#include "commands/command.h"

static const struct option options[] = {{0}};

static int run(const struct arguments *arguments)
{
    (void)arguments;
    complain("pack is not built yet");
    return STATUS_FAILED;
}

const struct command pack_command = {
    .name = "pack",
    .operands = "[PROFILE...]",
    .summary = "Write one profile that carries its names",
    .options = options,
    .run = run,
};
