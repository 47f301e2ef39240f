#include "commands/backend.h"

#include "attach/dump/snapshot.h"
#include "attach/perf/kernel_stack.h"
#include "base/message.h"
#include "commands/options.h"
#include "launch/program.h"
#include "settings/duration.h"
#include "settings/settings.h"

/* A pause costs the thread some tens of microseconds. */
#define POLLED_INTERVAL_NS (10 * NS_PER_MS)

static const char *look_up(const char *name)
{
    return getenv(name);
}

static bool is_wall(void)
{
    return settings_read(look_up, NULL).mode == MODE_WALL;
}

/* The first setting that only the library can honour, or NULL. */
static const char *unfit_setting(void)
{
    const struct settings settings = settings_read(look_up, NULL);

    return settings.mode == MODE_ITIMER                  ? "--clock itimer"
           : settings.starts_paused || settings.delay_ns ? "--start"
           : settings.toggle_signal                      ? "--toggle"
           : settings.rotate_ns                          ? "--rotate"
           : settings.keep                               ? "--keep"
           : settings.heap == WISH_ON                    ? "--heap"
           : settings.locks == WISH_ON                   ? "--locks"
                                                         : NULL;
}

/* The option that asks for perf events and nothing else, or NULL. */
static const char *perf_only_option(const struct arguments *arguments)
{
    return option_value(arguments, "kernel")    ? "--kernel"
           : option_value(arguments, "outside") ? "--outside"
                                                : NULL;
}

static bool can_be_asked_for(const struct arguments *arguments)
{
    if (is_wall() && perf_only_option(arguments))
        return complain("--clock wall has to pause threads, which %s rules out",
                        perf_only_option(arguments));
    if (unfit_setting())
        return complain("%s cannot work out of process: it needs the preloaded library",
                        unfit_setting());
    return true;
}

/* Perf events disturb the least, so threads are paused only for what those cannot do. */
static bool choose_clock(struct backend *backend, bool may_pause, bool has_runtime,
                         struct refusal *refusal)
{
    struct refusal of_perf = {""}, of_ptrace = {""};
    const bool has_perf = !is_wall() && attach_is_possible(&of_perf);

    may_pause &= !settings_read(look_up, NULL).forces_perf;
    backend->is_polled = may_pause && (!has_perf || has_runtime) && attach_can_poll(&of_ptrace);
    snprintf(refusal->text, sizeof refusal->text, "%.290s%s%.290s", of_perf.text,
             *of_perf.text && *of_ptrace.text ? ". The fallback is to pause its threads, but " : "",
             of_ptrace.text);
    if (refusal_of_proc())
        snprintf(refusal->text, sizeof refusal->text, "%s", refusal_of_proc());
    return backend->is_out_of_process = !refusal_of_proc() && (has_perf || backend->is_polled);
}

int backend_for_processes(struct backend *backend, const struct arguments *arguments,
                          const id_array *pids)
{
    const bool may_pause = !perf_only_option(arguments);
    bool has_runtime = false;
    struct refusal refusal;

    *backend = (struct backend){0};
    if (!can_be_asked_for(arguments))
        return STATUS_WRONG_USAGE;
    if (option_value(arguments, "kernel") &&
        !(attach_is_possible(&refusal) && kernel_is_visible(&refusal))) {
        complain("--kernel needs privilege: %s", refusal.text);
        return STATUS_FAILED;
    }
    FOR_EACH (pid, pids)
        has_runtime = has_runtime || (may_pause && snapshot_finds_runtime(*pid));
    if (choose_clock(backend, may_pause, has_runtime, &refusal))
        return STATUS_DONE;
    complain("cannot record out of process: %s. `sampler record -- COMMAND` needs no privilege",
             refusal.text);
    return STATUS_FAILED;
}

int backend_for_command(struct backend *backend, const struct arguments *arguments,
                        const char *command)
{
    const struct program program = program_find(command);
    const char *binary = program_binary(&program), *obstacle = program_obstacle(binary);
    const bool is_asked = perf_only_option(arguments);
    struct refusal refusal;

    *backend = (struct backend){0};
    if (is_asked && !can_be_asked_for(arguments))
        return STATUS_WRONG_USAGE;
    if (!obstacle || (option_value(arguments, "kernel") && program_lacks_our_loader(binary)))
        return is_asked && *binary ? backend_for_processes(backend, arguments, &(id_array){0})
                                   : STATUS_DONE;

    if (!program_lacks_our_loader(binary))
        complain("%s %s, so the library cannot be preloaded into it; it runs without being sampled",
                 binary, obstacle);
    else if (unfit_setting())
        complain("%s %s, and %s cannot work out of process; it runs without being sampled", binary,
                 obstacle, unfit_setting());
    else if (!choose_clock(backend, !is_asked, false, &refusal))
        complain(
            "%s %s, so it runs without being sampled. It could be recorded out of process, but %s",
            binary, obstacle, refusal.text);
    return STATUS_DONE;
}

struct attach_request backend_request(struct backend backend)
{
    const struct settings settings = settings_read(look_up, NULL);
    const char *interval = getenv("SAMPLER_INTERVAL");

    return (struct attach_request){.output = settings.output,
                                   .interval_ns = backend.is_polled && !(interval && *interval)
                                                      ? POLLED_INTERVAL_NS
                                                      : settings.interval_ns,
                                   .duration_ns = settings.duration_ns,
                                   .is_polled = backend.is_polled,
                                   .is_wall = settings.mode == MODE_WALL};
}
