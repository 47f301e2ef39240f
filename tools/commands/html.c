#include "commands/page_output.h"
#include "commands/reading.h"

static const struct option options[] = {
    {"output", 'o', "FILE", "write here, not to stdout (on a terminal: PROFILE.html)"},
    {"source", 0, "DIR", "also look here for source files"},
    {"no-source", 0, NULL, "leave source code out of the HTML report"},
    {0},
};

static int run(const struct arguments *arguments)
{
    struct profile profile;
    int status = read_profiles(&profile, arguments, KEEP_SAMPLES | KEEP_HEAP | KEEP_HEADLINES);

    if (status == STATUS_DONE && !output_page(arguments, (struct page){.profile = &profile}))
        status = STATUS_FAILED;
    profile_free(&profile);
    return status;
}

const struct command html_command = {
    .name = "html",
    .operands = "[PROFILE...]",
    .summary = "Write a self-contained HTML report: flame graph, timeline and tables",
    .options = options,
    .reads_profiles = true,
    .run = run,
};
