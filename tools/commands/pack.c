#include "export/pack.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/pack_schema.h"
#include "commands/options.h"
#include "commands/output.h"
#include "import/inputs.h"
#include "symbols/symbols.h"

/* There are no filters: a pack holds everything, and takes them when it is read. */
static const struct option options[] = {
    {"output", 'o', "FILE", "write here, not to stdout (on a terminal: NAME.pack)"},
    {"symbols", 0, "DIR", "also look here for binaries and debug files"},
    {"debuginfod", 0, NULL, "download debug files from $DEBUGINFOD_URLS"},
    {0},
};

struct packing {
    struct symbol_options symbols;
    struct inputs inputs;
    struct profile profile;
    struct location *as_read;
};

static bool find_names(struct packing *packing, const text_array *operands)
{
    struct profile *profile = &packing->profile;

    if (!inputs_find(&packing->inputs, operands->items, operands->count) ||
        !inputs_hold(&packing->inputs) || !inputs_read(&packing->inputs, profile))
        return false;
    packing->as_read = allocate(profile->locations.count, sizeof *packing->as_read);
    memcpy(packing->as_read, profile->locations.items,
           profile->locations.count * sizeof *packing->as_read);
    symbols_resolve(profile, &packing->symbols);
    progress_clear();
    FOR_EACH (warning, &profile->warnings)
        complain("%s", warning->text);
    return true;
}

static bool write_pack(FILE *out, const void *subject)
{
    const struct packing *packing = subject;

    FOR_EACH (input, &packing->inputs.files) {
        if (input->contents.size > 0)
            pack_write_profile(out, input->path, input->contents);
    }
    return pack_write_symbols(out, &packing->profile, packing->as_read);
}

static int pack(struct packing *packing, const struct arguments *arguments)
{
    FOR_EACH (folder, &packing->symbols.folders) {
        if (access(*folder, R_OK) != 0) {
            complain("--symbols %s: %s", *folder, strerror(errno));
            return STATUS_WRONG_USAGE;
        }
    }
    if (!find_names(packing, &arguments->operands))
        return STATUS_FAILED;
    const struct output output = {.path = option_value(arguments, "output"),
                                  .source = packing->profile.recording.source,
                                  .suffix = PACK_SUFFIX,
                                  .is_pack = true,
                                  .write = write_pack,
                                  .subject = packing};
    return output_write(&output) ? STATUS_DONE : STATUS_FAILED;
}

static int run(const struct arguments *arguments)
{
    struct packing packing = {.symbols = {option_values(arguments, "symbols"),
                                          option_value(arguments, "debuginfod") != NULL}};

    profile_init(&packing.profile);
    /* These two take in every event's stack. */
    packing.profile.query.side_values = VALUE_BIT(VALUE_INUSE_SPACE) | VALUE_BIT(VALUE_DELAY);
    const int status = pack(&packing, arguments);
    free(packing.as_read);
    profile_free(&packing.profile);
    inputs_free(&packing.inputs);
    array_free(&packing.symbols.folders);
    return status;
}

const struct command pack_command = {
    .name = "pack",
    .operands = "[PROFILE...]",
    .summary = "Bundle profiles with their symbols, to read on any machine",
    .options = options,
    .run = run,
};
