#include "commands/options.h"

#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "commands/habits.h"

struct parser {
    const struct command *command;
    struct arguments *arguments;
    text_array profiles; /* given with -i, and so after annotate's function wherever they stand */
};

/* Like the words of the command line, they last as long as the process. */
static struct arena made_values;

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
    else if (!option_may_lack_value(option) && (*words)[1])
        value = *++*words;

    if (value && !option->value)
        return complain("--%s takes no value", option->name);
    if (!value && !option_may_lack_value(option))
        return complain("--%s needs a value: %s", option->name, option->value);
    array_push(&arguments->options, (struct given_option){option, value ? value : ""});
    return true;
}

static const struct option *own_option(const struct command *command, const char *name, char letter)
{
    const struct option *option;

    for (size_t i = 0; (option = command_option(command, i)); i++) {
        if (name ? strcmp(option->name, name) == 0 : option->letter == letter)
            break;
    }
    return option;
}

static bool follow_habit(struct parser *parser, const struct habit *habit, const char *name,
                         const char *value)
{
    struct arguments *arguments = parser->arguments;
    const struct option *option =
        habit->option ? own_option(parser->command, habit->option, 0) : NULL;

    if (habit->advice)
        return complain("%s does not take %s as perf or pprof does: %s", parser->command->name,
                        name, habit->advice);
    if (habit->value && !value)
        return complain("%s needs a value", name);
    if (option) {
        const char *given = habit->given ? habit->given : "";
        const struct phrase text =
            phrase_of("%s%s", *given == '*' ? value : "", given + (*given == '*'));
        array_push(
            &arguments->options,
            (struct given_option){option, arena_copy(&made_values, text.text, strlen(text.text))});
    } else if (habit->option && strcmp(habit->option, HABIT_FUNCTION) == 0) {
        array_push(&arguments->operands, value);
    } else if (habit->option && strcmp(habit->option, HABIT_PROFILE) == 0) {
        array_push(&parser->profiles, value);
    } else if (habit->option) {
        return complain("%s has no option %s", parser->command->name, name);
    }
    return true;
}

/* Parses the option at **words as perf or pprof would, if it is one of theirs, and else as ours. */
static bool parse_word(struct parser *parser, char ***words)
{
    const struct command *command = parser->command;
    const char *word = **words, *joined = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    struct phrase name = phrase_of("%.*s", (int)strcspn(word, "="), word);
    const bool is_our_letter = word[1] != '-' && own_option(command, NULL, word[1]);
    const struct habit *habit =
        is_our_letter ? NULL : habit_find(command->name, name.text, joined ? joined : (*words)[1]);

    /* -F99, but not a long option of ours that has lost a dash. */
    if (!habit && !is_our_letter && word[1] != '-' && word[2] &&
        !own_option(command, name.text + 1, 0)) {
        name = phrase_of("%.2s", word);
        joined = word + 2;
        habit = habit_find(command->name, name.text, joined);
    }
    if (!habit || (joined && !habit->value && !habit->advice))
        return parse_option(parser->arguments, command, words);
    return follow_habit(parser, habit, name.text,
                        joined || !habit->value || !(*words)[1] ? joined : *++*words);
}

bool arguments_parse(struct arguments *arguments, const struct command *command, char **words)
{
    struct parser parser = {.command = command, .arguments = arguments};
    bool options_are_over = false, ok = true;

    for (; ok && *words; words++) {
        if (options_are_over || (*words)[0] != '-' || (*words)[1] == '\0') {
            array_push(&arguments->operands, *words);
            options_are_over |= command->runs_a_command;
        } else if (strcmp(*words, "--") == 0) {
            options_are_over = true;
        } else {
            ok = parse_word(&parser, &words);
        }
    }
    FOR_EACH (profile, &parser.profiles)
        array_push(&arguments->operands, *profile);
    array_free(&parser.profiles);
    array_push(&arguments->operands, NULL);
    arguments->operands.count--;
    return ok;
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
