#include "export/export.h"

#include <unistd.h>

#include "base/message.h"
#include "commands/options.h"
#include "commands/output.h"
#include "commands/reading.h"

static const struct option options[] = {
    {"format", 0, "FORMAT", "folded, pprof, cpuprofile or svg (a flame graph)"},
    {"output", 'o', "FILE", "write here, not to stdout; its suffix can give the format"},
    {0},
};

static const struct exporter *choose_exporter(const char *format, const char *path)
{
    if (!format && path && exporter_for_file(path))
        return exporter_for_file(path);
    if (!format) {
        if (path && text_ends_with(path, ".html"))
            complain("export needs --format; for the HTML report, use `sampler html -o FILE`");
        else
            complain("export needs --format: %s; or -o FILE.folded, .pb.gz, .cpuprofile or .svg",
                     options[0].help);
        return NULL;
    }
    const struct exporter *exporter = exporter_find(format);
    if (exporter && exporter->is_binary && output_is_stdout(path) && isatty(STDOUT_FILENO)) {
        complain("%s is not text; name a file with -o, or use a pipe", format);
        return NULL;
    }
    return exporter;
}

struct exporting {
    const struct exporter *exporter;
    const struct profile *profile;
};

static bool write_export(FILE *out, const void *subject)
{
    const struct exporting *exporting = subject;

    return exporting->exporter->write(exporting->profile, out);
}

static int run(const struct arguments *arguments)
{
    const char *path = option_value(arguments, "output");
    const struct exporter *exporter = choose_exporter(option_value(arguments, "format"), path);
    struct profile profile;
    const struct output output = {path, .write = write_export,
                                  .subject = &(struct exporting){exporter, &profile}};

    if (!exporter)
        return STATUS_WRONG_USAGE;
    int status = read_profiles(&profile, arguments, exporter->keep);
    if (status == STATUS_DONE && !output_write(&output))
        status = STATUS_FAILED;
    profile_free(&profile);
    return status;
}

const struct command export_command = {
    .name = "export",
    .operands = "[PROFILE...]",
    .summary = "Write the profile in another tool's format",
    .options = options,
    .reads_profiles = true,
    .run = run,
};
