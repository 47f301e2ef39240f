#include "commands/command.h"

#include <string.h>

#include "base/message.h"
#include "base/text.h"

const struct command *const commands[] = {
    &record_command,  &report_command, &samples_command, &annotate_command, &diff_command,
    &compare_command, &html_command,   &export_command,  &pack_command,     NULL,
};

const struct command *command_find(const char *name)
{
    struct guess guess = {.typed = name};

    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        guess_consider(&guess, (*command)->name);
    }
    guess_consider(&guess, "--help");
    guess_consider(&guess, "--version");
    complain("there is no command called %s%s", name,
             guess.best ? guess_phrase(&guess, "").text : "; `sampler --help` lists them");
    return NULL;
}
