#include "views/annotate.h"

#include "base/message.h"
#include "commands/options.h"
#include "commands/reading.h"
#include "model/function_name.h"

static const struct option options[] = {
    {"source", 0, "DIR", "also look here for source files"},
    {0},
};

static int annotate(const struct profile *profile, const struct arguments *arguments)
{
    bool *chosen = allocate(profile->functions.count, sizeof *chosen);
    text_array folders = option_values(arguments, "source");
    int status = STATUS_WRONG_USAGE;

    if (function_find(profile, arguments->operands.items[0], chosen))
        status = print_annotated(profile, chosen, &folders) ? STATUS_DONE : STATUS_FAILED;
    array_free(&folders);
    free(chosen);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct profile profile;

    if (arguments->operands.count == 0) {
        complain("annotate needs a function: sampler annotate FUNCTION [PROFILE...]");
        return STATUS_WRONG_USAGE;
    }
    int status = read_profiles_about(arguments->operands.items[0], &profile, arguments, 1,
                                     arguments->operands.count - 1, 0);
    if (status == STATUS_DONE)
        status = annotate(&profile, arguments);
    profile_free(&profile);
    return status;
}

const struct command annotate_command = {
    .name = "annotate",
    .operands = "FUNCTION [PROFILE...]",
    .summary = "Show a function's source, with a share beside each line",
    .options = options,
    .reads_profiles = true,
    .run = run,
};
