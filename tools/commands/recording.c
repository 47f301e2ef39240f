#include "commands/recording.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "commands/options.h"
#include "commands/output.h"
#include "launch/child.h"
#include "launch/library.h"
#include "launch/program.h"
#include "launch/seccomp.h"
#include "settings/settings.h"
#include "symbols/precache.h"

/* As a shell has them. */
enum { STATUS_NOT_RUNNABLE = 126, STATUS_NOT_FOUND = 127 };

/* Past the first few, a command's words are its data, of which there can be thousands. */
enum { MOST_WRAPPER_WORDS = 16 };

const struct option recording_options[] = {
    {"interval", 0, "TIME", "sampling interval: 1ms (default), 250us, 10000Hz"},
    {"clock", 0, "CLOCK", "auto (default), perf, itimer, or wall to add off-CPU time"},
    {"start", 0, "WHEN", "now (default), a delay such as 30s, or manual"},
    {"duration", 0, "TIME", "stop sampling after this long; the program keeps running"},
    {"toggle", 0, "SIGNAL", "pause and resume on this signal, such as USR2"},
    {"rotate", 0, "TIME", "start a new file this often"},
    {"keep", 0, "COUNT", "keep only this many of the newest rotated files"},
    {"heap", 0, "[=BYTES]", "also sample allocations: one in each 512k bytes by default"},
    {"locks", 0, NULL, "also record waits for locks, and who held them"},
    {"outside", 0, NULL, "record out of process: for static programs and Go"},
    {"kernel", 0, NULL, "add kernel stacks; records out of process, and needs privilege"},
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
    for (const struct option *option = recording_options; option->name; option++) {
        if (option_value(given, option->name) && strcmp(variable_for(option).text, name) == 0)
            has_wrong_option = !complain("--%s \"%s\" %s", option->name, value, problem);
    }
}

bool recording_export_settings(const struct arguments *arguments)
{
    for (const struct option *option = recording_options; option->name; option++) {
        const char *value = option_value(arguments, option->name);
        if (value && option->value)
            setenv(variable_for(option).text,
                   *value || !option_may_lack_value(option) ? value : "on", 1);
    }
    if (option_value(arguments, "locks"))
        setenv("SAMPLER_LOCKS", "on", 1);
    unsetenv("SAMPLER_RUN"); /* this is a run of its own, even inside another */
    given = arguments;
    settings_read(look_up, refuse_option);
    return !has_wrong_option;
}

/* The program that matters may be behind a wrapper: taskset -c 0 ./server. */
static void store_programs(const text_array *words)
{
    for (size_t i = 0; i < words->count && i < MOST_WRAPPER_WORDS; i++) {
        const struct program program = program_find(words->items[i]);
        if (access(program.path, X_OK) == 0)
            precache_program(program_binary(&program));
    }
}

static int become(const text_array *words)
{
    execvp(words->items[0], (char *const *)words->items);
    const int error = errno;
    complain("cannot run %s: %s", words->items[0], strerror(error));
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
}

static int become_preloaded(const text_array *words)
{
    const struct program program = program_find(words->items[0]);

    if (!program_uses_musl(program_binary(&program)) && !library_preload())
        return STATUS_FAILED;
    seccomp_vouch();
    return become(words);
}

static int become_watched(const void *words)
{
    unsetenv("SAMPLER_OUTPUT"); /* or a program that links the library would write there too */
    return become(words);
}

int recording_run(const text_array *words, struct backend backend)
{
    const struct attach_request request = backend_request(backend);

    if (!output_spares_command(request.output, program_find(words->items[0]).path, words))
        return STATUS_WRONG_USAGE;
    store_programs(words);
    return backend.is_out_of_process
               ? child_pass_on(attach_record_command(&request, words, become_watched))
               : become_preloaded(words);
}
