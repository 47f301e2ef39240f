#include "commands/help.h"
#include "commands/options.h"

#include <string.h>

#include "base/text.h"

enum { OPTION_COLUMNS = 22 };

static void print_options(const struct option *option)
{
    for (; option && option->name; option++) {
        const struct phrase letter =
            option->letter ? phrase_of("-%c, ", option->letter) : (struct phrase){""};
        const struct phrase usage =
            phrase_of("%s--%s%s%s", letter.text, option->name,
                      option_may_lack_value(option) ? "" : " ", option->value ? option->value : "");
        printf("  %-*s %s\n", OPTION_COLUMNS, usage.text, option->help);
    }
}

void print_general_help(FILE *out)
{
    fputs("usage: sampler COMMAND [OPTIONS] [ARGUMENTS]\n\n"
          "A sampling profiler. Record a program, then see where its time went:\n\n"
          "    sampler record -- ./program      or: LD_PRELOAD=libsampler.so ./program\n"
          "    sampler report\n\n"
          "Commands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\n`sampler COMMAND --help` lists a command's options, `sampler --version` gives the\n"
          "version, and `man sampler` has the rest.\n",
          out);
}

void print_command_help(const struct command *command)
{
    printf("usage: sampler %s [OPTIONS] %s\n\n%s.\n", command->name, command->operands,
           command->summary);
    if (strstr(command->operands, "PROFILE"))
        puts("A PROFILE is a file (sampler's, pprof's, folded stacks, the text of `perf script`\n"
             "or a .cpuprofile), a folder of them, or - for stdin. Several are merged. With none,\n"
             "the newest *.prof in this folder is read.");
    if (command->options->name)
        puts("\nOptions:");
    print_options(command->options);
    for (size_t i = 0; i < MOST_SHARED; i++)
        print_options(command->shared_options[i]);
    if (command->reads_profiles) {
        puts("\nFilters and symbols:");
        print_options(reading_options);
    }
}
