#include "commands/command.h"

#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "commands/habits.h"

const struct command *const commands[] = {
    &record_command,
    &dump_command,
    &report_command,
    &samples_command,
    &annotate_command,
    &diff_command,
    &compare_command,
    &html_command,
    &export_command,
    &pack_command,
    NULL,
};

const struct command *command_find(const char *name)
{
    struct guess guess = {.typed = name};

    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        guess_consider(&guess, (*command)->name);
    }
    if (habit_for_command(name)) {
        complain("there is no command called %s: %s", name, habit_for_command(name));
        return NULL;
    }
    guess_consider(&guess, "--help");
    guess_consider(&guess, "--version");
    complain("there is no command called %s%s", name,
             guess.best ? guess_phrase(&guess, "").text : "; `sampler --help` lists them");
    return NULL;
}

const struct option *command_option(const struct command *command, size_t index)
{
    const struct option *const lists[] = {command->options, command->shared_options[0],
                                          command->shared_options[1], command->shared_options[2],
                                          command->reads_profiles ? reading_options : NULL};

    for (size_t i = 0; i < sizeof lists / sizeof(const struct option *); i++) {
        for (const struct option *option = lists[i]; option && option->name; option++) {
            if (index-- == 0)
                return option;
        }
    }
    return NULL;
}
