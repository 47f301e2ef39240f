#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "commands/options.h"
#include "launch/library.h"
#include "launch/runtimes.h"
#include "settings/settings.h"
#include "symbols/store.h"

/* As a shell has them. */
enum { STATUS_NOT_RUNNABLE = 126, STATUS_NOT_FOUND = 127 };

/* Each sets the variable of its name: --clock, SAMPLER_CLOCK. */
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

static const struct arguments *given;
static bool has_wrong_option;

static struct phrase variable_for(const struct option *option)
{
    struct phrase name = phrase_of("SAMPLER_%s", option->name);

    for (char *letter = name.text; *letter; letter++)
        *letter = (char)toupper(*letter);
    return name;
}

static const char *look_up(const char *name)
{
    return getenv(name);
}

/* A wrong variable is left to the library, which says so and runs on. */
static void refuse_option(const char *name, const char *value, const char *problem,
                          const char *instead)
{
    (void)instead;
    for (const struct option *option = options; option->name; option++) {
        if (option_value(given, option->name) && strcmp(variable_for(option).text, name) == 0)
            has_wrong_option = !complain("--%s \"%s\" %s", option->name, value, problem);
    }
}

static bool export_options(const struct arguments *arguments)
{
    for (const struct option *option = options; option->name; option++) {
        const char *value = option_value(arguments, option->name);
        if (value)
            setenv(variable_for(option).text, value, 1);
    }
    unsetenv("SAMPLER_RUN"); /* this is a run of its own, even inside another */
    given = arguments;
    settings_read(look_up, refuse_option);
    return !has_wrong_option;
}

/* The command takes this process's place, so its status, signals and terminal are its own. */
static int run(const struct arguments *arguments)
{
    if (arguments->operands.count == 0) {
        complain("record needs a command to run: sampler record -- COMMAND...");
        return STATUS_WRONG_USAGE;
    }
    if (!export_options(arguments))
        return STATUS_WRONG_USAGE;

    const char *command = arguments->operands.items[0];
    const struct program program = program_find(command);
    const char *binary = program.interpreter[0] ? program.interpreter : program.path;
    const char *obstacle = program_obstacle(binary);
    if (obstacle)
        complain("%s %s, so the library cannot be preloaded into it; it runs without being sampled",
                 binary, obstacle);

    if (binary[0])
        store_keep_program(binary);

    const char *const *words = runtimes_prepare(&program, &arguments->operands);
    if (!library_preload())
        return STATUS_FAILED;
    execvp(words[0], (char *const *)words);
    const int error = errno;
    complain("cannot run %s: %s", command, strerror(error));
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
}

const struct command record_command = {
    .name = "record",
    .operands = "[--] COMMAND...",
    .summary = "Run a command and sample it",
    .options = options,
    .runs_a_command = true,
    .run = run,
};
