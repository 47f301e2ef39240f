#include "commands/options.h"

#include <string.h>

#include "base/message.h"
#include "base/text.h"

static const struct option help_option = {"help", 'h', NULL, NULL};

static const struct option *find_option(const struct command *command, const char *word)
{
    const struct phrase name = phrase_of("%.*s", (int)strcspn(word, "="), word);
    const bool is_long = word[1] == '-';
    struct guess guess = {.typed = name.text + 1 + is_long};
    const struct option *option = &help_option;

    for (size_t i = 0; option; option = command_option(command, i++)) {
        if (is_long ? strcmp(option->name, guess.typed) == 0
                    : option->letter == word[1] && (option->value || !word[2]))
            return option;
        guess_consider(&guess, option->name);
    }
    complain("%s has no option %s%s", command->name, name.text,
             guess.best ? guess_phrase(&guess, "--").text
                        : phrase_of("; `sampler %s --help` lists them", command->name).text);
    return NULL;
}

/* Parses the option at **words, and moves on to its value if that is a word of its own. */
static bool parse_option(struct arguments *arguments, const struct command *command, char ***words)
{
    const char *word = **words, *value = NULL;
    const struct option *option = find_option(command, word);

    if (!option)
        return false;
    if (word[1] == '-' && strchr(word, '='))
        value = strchr(word, '=') + 1;
    else if (word[1] != '-' && word[2])
        value = word + 2;
    else if (option->value && (*words)[1])
        value = *++*words;

    if (value && !option->value)
        return complain("--%s takes no value", option->name);
    if (!value && option->value)
        return complain("--%s needs a value: %s", option->name, option->value);
    array_push(&arguments->options, (struct given_option){option, value ? value : ""});
    return true;
}

bool arguments_parse(struct arguments *arguments, const struct command *command, char **words)
{
    bool options_are_over = false;

    for (; *words; words++) {
        if (options_are_over || (*words)[0] != '-' || (*words)[1] == '\0') {
            array_push(&arguments->operands, *words);
            options_are_over |= command->runs_a_command;
        } else if (strcmp(*words, "--") == 0) {
            options_are_over = true;
        } else if (!parse_option(arguments, command, &words)) {
            return false;
        }
    }
    array_push(&arguments->operands, NULL);
    arguments->operands.count--;
    return true;
}

void arguments_free(struct arguments *arguments)
{
    array_free(&arguments->options);
    array_free(&arguments->operands);
}

const char *option_value(const struct arguments *arguments, const char *name)
{
    const char *value = NULL;

    FOR_EACH (given, &arguments->options) {
        if (strcmp(given->option->name, name) == 0)
            value = given->value;
    }
    return value;
}

text_array option_values(const struct arguments *arguments, const char *name)
{
    text_array values = {0};

    FOR_EACH (given, &arguments->options) {
        if (strcmp(given->option->name, name) == 0)
            array_push(&values, given->value);
    }
    return values;
}

bool option_percent_up_to(const struct arguments *arguments, const char *name, double most,
                          double *percent)
{
    const char *text = option_value(arguments, name);
    char *end;

    if (!text)
        return true;
    *percent = strtod(text, &end);
    return (end > text && (!*end || strcmp(end, "%") == 0) && *percent >= 0 && *percent <= most) ||
           complain("--%s takes a number from 0 to %g, not \"%s\"", name, most, text);
}

bool option_count(const struct arguments *arguments, const char *name, int most, int *count)
{
    const char *text = option_value(arguments, name);
    char *end;

    if (!text)
        return true;
    const long number = strtol(text, &end, 10);
    *count = (int)number;
    return (!*end && number >= 1 && number <= most) ||
           complain("--%s takes a whole number from 1 to %d, not \"%s\"", name, most, text);
}
