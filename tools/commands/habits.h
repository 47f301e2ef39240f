/* What users of perf and pprof type from habit. Where that has one plain meaning it is accepted,
 * and elsewhere the error says how sampler puts it. */
#ifndef COMMANDS_HABITS_H
#define COMMANDS_HABITS_H

struct habit {
    const char *commands; /* a pattern */
    const char *spelling; /* a pattern; a word has two dashes here, even if it was typed with one */
    const char *value;    /* a pattern for the value that it takes; NULL if it takes none */

    /* With neither `option` nor `advice`, it asks for what sampler does anyway. */
    const char *option; /* ours, or HABIT_PROFILE or HABIT_FUNCTION for an operand */
    const char *given;  /* our option's value, in which a * stands for the one that was typed */
    const char *advice;
};

#define HABIT_PROFILE "PROFILE"
#define HABIT_FUNCTION "FUNCTION"

/* `name` has its dashes. `value` is what would be its value, or NULL. Gives NULL if it is none. */
const struct habit *habit_find(const char *command, const char *name, const char *value);

/* What to use in place of one of their commands, or NULL. */
const char *habit_for_command(const char *name);

#endif
