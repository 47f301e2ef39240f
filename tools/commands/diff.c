#include "base/message.h"
#include "commands/comparing.h"
#include "commands/options.h"

static const struct option options[] = {
    {"output", 'o', "FILE", "write the HTML report here (on a terminal: sampler-diff.html)"},
    {"ignore-failure", 'i', NULL, "compare runs whatever their exit statuses"},
    {0},
};

static int run(const struct arguments *arguments)
{
    struct diff_request request;

    if (arguments->operands.count != SIDES) {
        complain("diff takes two profiles, BEFORE and AFTER; each may be a folder of runs");
        return STATUS_WRONG_USAGE;
    }
    if (option_value(arguments, "output") && !option_value(arguments, "html")) {
        complain("-o needs --html: it names the HTML report");
        return STATUS_WRONG_USAGE;
    }
    return diff_request_parse(&request, arguments) ? diff_request_answer(&request, arguments)
                                                   : STATUS_WRONG_USAGE;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Compare two profiles: which is faster, and which functions changed",
    .options = options,
    .shared_options = {comparing_options},
    .reads_profiles = true,
    .run = run,
};
