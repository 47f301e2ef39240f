#include "commands/completion.h"

#include <ctype.h>
#include <string.h>

#include "base/proc.h"
#include "commands/options.h"
#include "commands/reading.h"
#include "export/export.h"

static const struct {
    const char *option, *words;
} choices[] = {
    {"by", "thread process program host module line label:"},
    {"clock", "auto perf itimer wall"},
    {"on", "cpu elapsed"},
    {"sort", "self total"},
    {"start", "now manual"},
    {"toggle", "USR1 USR2"},
};

/* What the words before the one being typed come to. */
struct line {
    const struct command *command;
    const struct option *awaits_value; /* or NULL */
    size_t operands;
    bool options_are_over;
};

static void offer(const char *typed, const char *word, const char *description)
{
    if (!text_starts_with(word, typed))
        return;
    printf("%s\t", word);
    text_print(stdout, description, ANY_WIDTH);
    putchar('\n');
}

static bool needs_no_quotes(const char *name)
{
    while (isalnum((uint8_t)*name) || (*name && strchr("_.:+@", *name)))
        name++;
    return !*name;
}

/* From the newest profile in the folder. */
static void offer_functions(const char *typed)
{
    struct profile profile;

    if (read_profiles(&profile, &(struct arguments){0}, KEEP_HEADLINES) == STATUS_DONE) {
        FOR_EACH (function, &profile.functions) {
            if (*function->short_name && needs_no_quotes(function->short_name))
                offer(typed, function->short_name, function->module);
        }
    }
    profile_free(&profile);
}

static void offer_processes(const char *typed)
{
    id_array pids = proc_list("/proc");

    FOR_EACH (pid, &pids)
        offer(typed, phrase_of("%u", *pid).text, proc_name(*pid).text);
    array_free(&pids);
}

static void offer_choices(const char *option, const char *typed)
{
    for (size_t i = 0; i < LENGTH(choices); i++) {
        struct phrase words = phrase_of("%s", choices[i].words);
        for (char *rest = words.text; strcmp(choices[i].option, option) == 0 && rest;)
            offer(typed, strsep(&rest, " "), "");
    }
    for (size_t i = 0; strcmp(option, "format") == 0 && exporters[i]; i++)
        offer(typed, exporters[i]->name, "");
    for (size_t i = VALUE_NONE + 1; strcmp(option, "value") == 0 && i < VALUE_COUNT; i++)
        offer(typed, value_facts[i].name, value_facts[i].meaning);
}

static void complete_value(const struct option *option, const char *typed)
{
    const char *kind = option->value;

    puts(strcmp(kind, "FILE") == 0 ? "files" : strcmp(kind, "DIR") == 0 ? "folders" : "words");
    if (text_starts_with(kind, "PID"))
        offer_processes(typed);
    else if (strcmp(kind, "FUNCTION") == 0 || strcmp(kind, "PATTERN") == 0)
        offer_functions(typed);
    else
        offer_choices(option->name, typed);
}

static void complete_operand(const struct line *line, const char *typed)
{
    const struct command *command = line->command;

    if (line->operands == 0 && text_starts_with(command->operands, "FUNCTION")) {
        puts("words");
        offer_functions(typed);
    } else if (text_starts_with(command->operands, "PID")) {
        puts("words");
        offer_processes(typed);
    } else {
        puts((command->runs_a_command && line->operands == 0) || command == &compare_command
                 ? "programs"
                 : "files");
    }
}

/* The option that the word names, if it takes a value. */
static const struct option *option_with_value(const struct command *command, const char *word)
{
    const struct phrase name = phrase_of("%.*s", (int)strcspn(word, "="), word);
    const struct option *option;

    for (size_t i = 0; (option = command_option(command, i)); i++) {
        if (strcmp(name.text, phrase_of("--%s", option->name).text) == 0 ||
            strcmp(name.text, (char[]){'-', option->letter, 0}) == 0)
            return option_may_lack_value(option) ? NULL : option;
    }
    return NULL;
}

static void read_word(struct line *line, const char *word)
{
    if (line->awaits_value) {
        line->awaits_value = NULL;
    } else if (line->options_are_over || word[0] != '-' || !word[1]) {
        line->operands++;
        line->options_are_over |= line->command->runs_a_command;
    } else if (strcmp(word, "--") == 0) {
        line->options_are_over = true;
    } else if (!strchr(word, '=')) {
        line->awaits_value = option_with_value(line->command, word);
    }
}

static void complete_word(const struct line *line, const char *typed)
{
    const struct option *option;

    if (line->awaits_value) {
        complete_value(line->awaits_value, typed);
    } else if (line->options_are_over || *typed != '-') {
        complete_operand(line, typed);
    } else if (strchr(typed, '=') && (option = option_with_value(line->command, typed))) {
        complete_value(option, strchr(typed, '=') + 1);
    } else {
        puts("words");
        offer(typed, "--help", "list the options");
        for (size_t i = 0; (option = command_option(line->command, i)); i++)
            offer(typed, phrase_of("--%s", option->name).text, option->help);
    }
}

void print_completions(char **words)
{
    if (words[0] && !words[1]) {
        puts("words");
        offer(words[0], "--help", "list the commands");
        offer(words[0], "--version", "print the version");
        for (const struct command *const *command = commands; *command; command++)
            offer(words[0], (*command)->name, (*command)->summary);
        return;
    }
    struct line line = {.command = words[0] ? command_find(words[0]) : NULL};
    if (!line.command)
        return;
    for (words++; words[1]; words++)
        read_word(&line, *words);
    complete_word(&line, *words);
}
