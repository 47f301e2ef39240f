#include "commands/backend.h"

#include "base/message.h"
#include "commands/options.h"
#include "launch/program.h"
#include "settings/duration.h"
#include "settings/settings.h"

static const char *look_up(const char *name)
{
    return getenv(name);
}

/* The first setting that only the library can honour, or NULL. */
static const char *unfit_setting(void)
{
    const struct settings settings = settings_read(look_up, NULL);

    return settings.mode == MODE_WALL                    ? "--clock wall"
           : settings.mode == MODE_ITIMER                ? "--clock itimer"
           : settings.starts_paused || settings.delay_ns ? "--start"
           : settings.toggle_signal                      ? "--toggle"
           : settings.rotate_ns                          ? "--rotate"
           : settings.keep                               ? "--keep"
                                                         : NULL;
}

static bool read_duration(struct backend *backend, const struct arguments *arguments)
{
    const char *text = option_value(arguments, "duration");
    const char *problem = text ? duration_parse(text, &backend->duration_ns) : NULL;

    if (text && !problem && backend->duration_ns == 0)
        problem = "is no time at all";
    return !problem || complain("--duration \"%s\" %s", text, problem);
}

static bool can_be_asked_for(struct backend *backend, const struct arguments *arguments)
{
    if (unfit_setting())
        return complain("%s cannot work from outside, since it takes the library in the process",
                        unfit_setting());
    return read_duration(backend, arguments);
}

int backend_for_process(struct backend *backend, const struct arguments *arguments)
{
    struct refusal refusal;

    *backend = (struct backend){.is_out_of_process = true};
    if (!can_be_asked_for(backend, arguments))
        return STATUS_WRONG_USAGE;
    if (attach_is_possible(&refusal))
        return STATUS_DONE;
    complain("cannot record from outside: %s. `sampler record -- COMMAND` needs no perf events",
             refusal.text);
    return STATUS_FAILED;
}

int backend_for_command(struct backend *backend, const struct arguments *arguments,
                        const char *command)
{
    const struct program program = program_find(command);
    const char *binary = program_binary(&program), *obstacle = program_obstacle(binary);
    const bool is_asked = option_value(arguments, "outside");
    struct refusal refusal;

    *backend = (struct backend){0};
    if (option_value(arguments, "duration") && !is_asked) {
        complain("--duration goes with -p or --outside");
        return STATUS_WRONG_USAGE;
    }
    if (is_asked && !can_be_asked_for(backend, arguments))
        return STATUS_WRONG_USAGE;
    if (!obstacle)
        return is_asked && *binary ? backend_for_process(backend, arguments) : STATUS_DONE;

    if (!program_lacks_our_loader(binary))
        complain("%s %s, so the library cannot be preloaded into it; it runs without being sampled",
                 binary, obstacle);
    else if (unfit_setting())
        complain("%s %s, and %s cannot work from outside; it runs without being sampled", binary,
                 obstacle, unfit_setting());
    else if (!(backend->is_out_of_process = attach_is_possible(&refusal)))
        complain(
            "%s %s, so it runs without being sampled. It could be recorded from outside, but %s",
            binary, obstacle, refusal.text);
    return STATUS_DONE;
}

struct attach_request backend_request(struct backend backend)
{
    const struct settings settings = settings_read(look_up, NULL);

    return (struct attach_request){settings.output, settings.interval_ns, backend.duration_ns};
}
