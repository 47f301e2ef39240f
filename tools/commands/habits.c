#include "commands/habits.h"

#include <fnmatch.h>

#include "base/memory.h"
#include "base/text.h"

#define RECORDING "@(record|compare)"
#define READING "@(report|annotate|samples|html|export|pack)"

/* The first that matches counts. */
static const struct habit habits[] = {
    {RECORDING, "-g", .value = NULL},
    {RECORDING, "--call-graph", .value = "*"},
    {RECORDING, "@(-F|--freq)", "+([0-9.])", .option = "interval", .given = "*Hz"},
    {RECORDING, "@(-F|--freq)", .advice = "give a number, or --interval from 50us to 10s"},
    {RECORDING, "@(-e|--event)", .value = "@(cpu-clock|task-clock|cpu)"},
    {RECORDING, "@(-e|--event)", "wall", .option = "clock", .given = "*"},
    {RECORDING, "@(-e|--event)",
     .advice = "it samples CPU time, or with --clock wall off-CPU time too, and no hardware event"},
    {RECORDING, "@(-c|--count)", .advice = "--interval sets the time between samples"},
    {"record", "@(-a|--all-cpus|-C|--cpu)",
     .advice = "it records a command or, with -p PID, a process, and never the whole machine"},
    {"record", "@(-t|--tid)", .advice = "record with -p PID, then use `report --thread TID`"},
    {"record", "@(-D|--delay)", .advice = "--start 5s sets a delay"},
    {"record", "@(-d|--seconds)", .advice = "use --duration 30s"},

    {READING, "@(-i|--input)", "*", .option = HABIT_PROFILE},
    {READING, "--stdio", .value = NULL},
    {READING, "--pid", "*", .option = "process", .given = "*"},
    {READING, "--tid", "*", .option = "thread", .given = "*"},
    {READING, "--sample_index", "*", .option = "value", .given = "*"},
    {READING, "@(-c|--comm|--comms)", .advice = "use --process NAME or --thread NAME"},
    {READING, "--tagfocus", .advice = "use --label KEY=VALUE"},
    {READING, "--time", .advice = "use --from 5s and --to 10s"},
    {READING, "--symfs", .advice = "use --symbols DIR"},
    {READING, "@(--base|--diff_base)", .advice = "use `sampler diff BEFORE AFTER`"},
    {"annotate", "@(-s|--symbol)", "*", .option = HABIT_FUNCTION},

    {"report", "-g", .value = NULL},
    {"report", "@(--top|--nodecount)", "+([0-9])", .option = "top", .given = "*"},
    {"report", "@(--top|--text)", .option = "flat"},
    {"report", "@(--cum|--children)", .option = "sort", .given = "total"},
    {"report", "--no-children", .value = NULL},
    {"report", "@(-s|--sort)", "@(total|cum|children)", .option = "sort", .given = "total"},
    {"report", "@(-s|--sort)", "@(self|flat|overhead|sym|symbol)", .option = "sort",
     .given = "self"},
    {"report", "@(-s|--sort)", "dso", .option = "by", .given = "module"},
    {"report", "@(-s|--sort)", "srcline", .option = "by", .given = "line"},
    {"report", "@(-s|--sort)", "@(pid|tid)", .option = "by", .given = "thread"},
    {"report", "-s", .advice = "use --sort total, or --by thread, process, program or module"},
    {"report", "--percent-limit", "*", .option = "min", .given = "*"},
    {"report", "--lines", .option = "by", .given = "line"},
    {"report", "--peek", .advice = "use --callers FUNCTION or --callees FUNCTION"},
    {"report", "--list", .advice = "use `sampler annotate FUNCTION`"},
    {"report", "--disasm", .advice = "use `sampler annotate --asm FUNCTION`"},
    {"report", "@(--http|--web|--tui)",
     .advice = "`sampler html` writes an interactive HTML report"},
    {"report", "@(--svg|--proto)", .advice = "use `sampler export -o FILE.svg`, or FILE.pb.gz"},
};

static const struct {
    const char *name, *instead;
} their_commands[] = {
    {"script", "`sampler samples` lists the raw stacks"},
    {"top", "use `sampler record -p PID --duration 5s`, then `sampler report --top 20`"},
    {"@(list|disasm)", "use `sampler annotate FUNCTION`"},
    {"@(flame|flamegraph|svg)", "use `sampler export -o FILE.svg`, or `sampler html`"},
    {"@(web|serve)", "`sampler html` writes an interactive HTML report"},
    {"archive", "`sampler pack` writes a profile that reads on any machine"},
};

static bool matches(const char *pattern, const char *text)
{
    return text && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

const struct habit *habit_find(const char *command, const char *name, const char *value)
{
    const struct phrase spelling = phrase_of(name[1] != '-' && name[2] ? "-%s" : "%s", name);

    for (const struct habit *habit = habits; habit < habits + LENGTH(habits); habit++) {
        if (matches(habit->commands, command) && matches(habit->spelling, spelling.text) &&
            (!habit->value || matches(habit->value, value ? value : "")))
            return habit;
    }
    return NULL;
}

const char *habit_for_command(const char *name)
{
    for (size_t i = 0; i < LENGTH(their_commands); i++) {
        if (matches(their_commands[i].name, name))
            return their_commands[i].instead;
    }
    return NULL;
}
