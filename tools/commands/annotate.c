#include "views/annotate.h"

#include "analysis/instruction_totals.h"
#include "base/message.h"
#include "commands/options.h"
#include "commands/reading.h"
#include "model/function_name.h"
#include "symbols/disassembler.h"
#include "views/assembly.h"

static const struct option options[] = {
    {"asm", 0, NULL, "also show its instructions; needs objdump"},
    {"min", 0, "PERCENT", "with --asm: hide code with a smaller share; 0 shows all"},
    {"source", 0, "DIR", "also look here for source files"},
    {0},
};

static bool annotate_instructions(const struct profile *profile, const struct arguments *arguments,
                                  const bool *chosen, double least_percent,
                                  const text_array *folders)
{
    if (profile->recording.has_untimed_samples)
        return complain("--asm needs a profile that sampler recorded, or a pack of one");

    struct symbol_options symbols = {option_values(arguments, "symbols"),
                                     option_value(arguments, "debuginfod") != NULL};
    address_totals totals = address_totals_of(profile, chosen);
    struct disassembly code;
    const bool ok = disassemble_around(&code, profile, &totals, &symbols) &&
                    (totals.count > 0 ||
                     complain("no sample of %s is in a binary: the profile has no instructions of "
                              "generated code, of an interpreter's functions or of the kernel",
                              arguments->operands.items[0]));

    if (ok)
        print_assembly(profile, &code, least_percent, folders);
    disassembly_free(&code);
    table_free(&totals);
    array_free(&symbols.folders);
    return ok;
}

static int annotate(const struct profile *profile, const struct arguments *arguments,
                    double least_percent)
{
    bool *chosen = allocate(profile->functions.count, sizeof *chosen);
    text_array folders = option_values(arguments, "source");
    int status = STATUS_WRONG_USAGE;

    if (function_find(profile, arguments->operands.items[0], chosen)) {
        const bool ok =
            option_value(arguments, "asm")
                ? annotate_instructions(profile, arguments, chosen, least_percent, &folders)
                : print_annotated(profile, chosen, &folders);
        status = ok ? STATUS_DONE : STATUS_FAILED;
    }
    array_free(&folders);
    free(chosen);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct profile profile;
    double least_percent = -1;

    if (!option_percent(arguments, "min", &least_percent))
        return STATUS_WRONG_USAGE;
    if (least_percent >= 0 && !option_value(arguments, "asm")) {
        complain("--min needs --asm");
        return STATUS_WRONG_USAGE;
    }
    if (arguments->operands.count == 0) {
        complain("annotate needs a function: sampler annotate FUNCTION [PROFILE...]");
        return STATUS_WRONG_USAGE;
    }
    int status = read_profiles_about(arguments->operands.items[0], &profile, arguments, 1,
                                     arguments->operands.count - 1, 0);
    if (status == STATUS_DONE)
        status = annotate(&profile, arguments, least_percent);
    profile_free(&profile);
    return status;
}

const struct command annotate_command = {
    .name = "annotate",
    .operands = "FUNCTION [PROFILE...]",
    .summary = "Show a function's source or instructions, with a share beside each",
    .options = options,
    .reads_profiles = true,
    .run = run,
};
