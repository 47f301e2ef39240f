#include "views/samples.h"

#include "commands/options.h"
#include "commands/reading.h"

static const struct option options[] = {
    {"lines", 0, NULL, "give each frame's file and line"},
    {0},
};

static int run(const struct arguments *arguments)
{
    struct profile profile;
    const int status = read_profiles(&profile, arguments, KEEP_SAMPLES);

    if (status == STATUS_DONE)
        print_samples(&profile, option_value(arguments, "lines") != NULL);
    profile_free(&profile);
    return status;
}

const struct command samples_command = {
    .name = "samples",
    .operands = "[PROFILE...]",
    .summary = "List the raw samples, with their times and stacks",
    .options = options,
    .reads_profiles = true,
    .run = run,
};
