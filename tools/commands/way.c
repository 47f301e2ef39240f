#include "commands/way.h"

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

static bool read_duration(struct way *way, const struct arguments *arguments)
{
    const char *text = option_value(arguments, "duration");
    const char *problem = text ? duration_parse(text, &way->duration_ns) : NULL;

    if (text && !problem && way->duration_ns == 0)
        problem = "is no time at all";
    return !problem || complain("--duration \"%s\" %s", text, problem);
}

static bool can_be_asked_for(struct way *way, const struct arguments *arguments)
{
    if (unfit_setting())
        return complain("%s cannot work from outside, since it takes the library in the process",
                        unfit_setting());
    return read_duration(way, arguments);
}

int way_for_process(struct way *way, const struct arguments *arguments)
{
    struct refusal refusal;

    *way = (struct way){.is_outside = true};
    if (!can_be_asked_for(way, arguments))
        return STATUS_WRONG_USAGE;
    if (outside_is_possible(&refusal))
        return STATUS_DONE;
    complain("cannot record from outside: %s. `sampler record -- COMMAND` needs no perf events",
             refusal.text);
    return STATUS_FAILED;
}

int way_for_command(struct way *way, const struct arguments *arguments, const char *command)
{
    const struct program program = program_find(command);
    const char *binary = program_binary(&program), *obstacle = program_obstacle(binary);
    const bool is_asked = option_value(arguments, "outside");
    struct refusal refusal;

    *way = (struct way){0};
    if (option_value(arguments, "duration") && !is_asked) {
        complain("--duration goes with -p or --outside");
        return STATUS_WRONG_USAGE;
    }
    if (is_asked && !can_be_asked_for(way, arguments))
        return STATUS_WRONG_USAGE;
    if (!obstacle)
        return is_asked && *binary ? way_for_process(way, arguments) : STATUS_DONE;

    if (!program_lacks_our_loader(binary))
        complain("%s %s, so the library cannot be preloaded into it; it runs without being sampled",
                 binary, obstacle);
    else if (unfit_setting())
        complain("%s %s, and %s cannot work from outside; it runs without being sampled", binary,
                 obstacle, unfit_setting());
    else if (!(way->is_outside = outside_is_possible(&refusal)))
        complain(
            "%s %s, so it runs without being sampled. It could be recorded from outside, but %s",
            binary, obstacle, refusal.text);
    return STATUS_DONE;
}

struct outside_request way_request(struct way way)
{
    const struct settings settings = settings_read(look_up, NULL);

    return (struct outside_request){settings.output, settings.interval_ns, way.duration_ns};
}
