#include <locale.h>
#include <signal.h>
#include <string.h>

#include "commands/completion.h"
#include "commands/help.h"
#include "commands/options.h"
#include "commands/output.h"

static int run_command(const char *name, char **words)
{
    const struct command *command = command_find(name);
    struct arguments arguments = {0};
    int status = STATUS_DONE;

    if (!command || !arguments_parse(&arguments, command, words)) {
        status = STATUS_WRONG_USAGE;
    } else if (option_value(&arguments, "help")) {
        print_command_help(command);
    } else {
        /* A closed pipe is to end us quietly, but a recorded program inherits what it was left. */
        if (!command->runs_a_command)
            signal(SIGPIPE, SIG_DFL);
        status = command->run(&arguments);
    }
    arguments_free(&arguments);
    return status;
}

static int dispatch(char **words)
{
    if (!words[0]) {
        print_general_help(stderr);
        return STATUS_WRONG_USAGE;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("sampler " SAMPLER_VERSION);
        return STATUS_DONE;
    }
    if (strcmp(words[0], "--complete") == 0) {
        print_completions(words + 1);
        return STATUS_DONE;
    }
    if (strcmp(words[0], "--help") != 0 && strcmp(words[0], "-h") != 0 &&
        strcmp(words[0], "help") != 0)
        return run_command(words[0], words + 1);
    if (words[1])
        return run_command(words[1], (char *[]){"--help", NULL});
    print_general_help(stdout);
    return STATUS_DONE;
}

int main(int count, char **words)
{
    /* Only the character set: figures look the same everywhere, and JSON needs its points. */
    setlocale(LC_CTYPE, "");
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    return output_finish(dispatch(words + (count > 0)));
}
