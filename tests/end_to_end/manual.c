/* --help, the man page, the completion and the docs, against the tables that the parser reads. */
#include <stdio.h>

#include "commands/command.h"
#include "commands/options.h"
#include "support/shell.h"
#include "support/synthetic.h"

/* Prints the man page without its fonts and escapes. */
#define MAN_PAGE "sed 's/\\\\f[BIR]//g; s/\\\\-/-/g' $ROOT/docs/sampler.1"

/* Defines `offers WORD...`, which prints the completions of the last word. */
#define COMPLETION                                                                                 \
    ". $ROOT/tools/completion/sampler.bash; offers() { COMP_WORDS=(sampler \"$@\"); "              \
    "COMP_CWORD=$#; "                                                                              \
    "_sampler sampler \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; "                               \
    "printf '%%s\\n' \"${COMPREPLY[@]}\"; }; "

static int count_commands(void)
{
    int count = 0;

    while (commands[count])
        count++;
    return count;
}

/* Writes the file "table", with a line such as "-o, --output FILE" for each option. */
static void write_table(const struct command *command)
{
    FILE *table = fopen("table", "w");
    const struct option *option;

    ck_assert(table);
    for (size_t i = 0; (option = command_option(command, i)); i++) {
        if (option->letter)
            fprintf(table, "-%c, ", option->letter);
        fprintf(table, "--%s%s%s\n", option->name, option_may_lack_value(option) ? "" : " ",
                option->value ? option->value : "");
    }
    ck_assert(ftell(table) > 0 && fclose(table) == 0);
}

static void write_profile(void)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main;firstMethod", 10);
    synthetic_stack(image, "main;first$(false)", 10);
    image->sample.flags = SAMPLE_OFF_CPU; /* which adds a column to the report */
    image->process.mode = MODE_WALL;
    synthetic_stack(image, "main", 1);
    synthetic_close(image);
}

START_TEST(each_lists_the_commands)
{
    FILE *table = fopen("table", "w");

    ck_assert(table);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(table, "%s\n", (*command)->name);
    fclose(table);
    shell_output("sampler --help | sed -n 's/^  \\([a-z]\\+\\) .*/\\1/p' | diff table -");
    shell_output(MAN_PAGE " | sed -n 's/^.SS //p' | diff table -");
    shell_output(COMPLETION "offers '' | grep -v ^- | diff table -");
}
END_TEST

START_TEST(help_has_the_commands_options)
{
    write_table(commands[_i]);
    shell_output(
        "sampler %s --help | grep -oP '^  \\K(-., )?--[a-z-]+( [A-Z|=]+\\b|\\[=[A-Z]+])?' | "
        "diff table -",
        commands[_i]->name);
    shell_output("! sampler %s --help | grep '.\\{101\\}'", commands[_i]->name);
}
END_TEST

/* A command's options are in its subsection, and in the sections that start "For" it. */
START_TEST(man_page_has_the_commands_options)
{
    const struct command *command = commands[_i];

    write_table(command);
    shell_output(MAN_PAGE " | awk -v name=%s '"
                          "/^.S[HS]/ { applies = $2 == name } "
                          "last ~ /^.SH/ && /^For / { applies = $0 ~ \" \" name \"[ ,.]\" } "
                          "last ~ /^.TP/ && applies; { last = $0 }' | sort | diff <(sort table) -",
                 command->name);
    shell_output(MAN_PAGE " | grep -xF \"$(sampler %s --help | sed -n '1s/^usage: //p')\"",
                 command->name);
}
END_TEST

START_TEST(completion_has_the_commands_options)
{
    const struct command *command = commands[_i];
    const struct option *option;

    write_table(command);
    shell_output(COMPLETION "offers %s -- | sort | "
                            "diff <(echo --help | cat - table | grep -o -- '--[a-z-]*' | sort) -",
                 command->name);

    /* After an option that takes a value, no option is offered. */
    for (size_t i = 0; (option = command_option(command, i)); i++) {
        ck_assert_str_eq(
            shell_output(COMPLETION "offers %s --%s --hel", command->name, option->name),
            option_may_lack_value(option) ? "--help\n" : "\n");
        if (option->letter)
            ck_assert_str_eq(
                shell_output(COMPLETION "offers %s -%c --hel", command->name, option->letter),
                option->value ? "\n" : "--help\n");
    }
}
END_TEST

START_TEST(docs_use_only_the_commands_options)
{
    write_table(commands[_i]);
    const struct outcome strays =
        shell("{ cat $ROOT/README.md $ROOT/docs/*.md; " MAN_PAGE "; } | "
              "grep -oP '\\bsampler %s \\K[^`|#;&)\\x27]*' | sed 's/\\(^\\| \\)-- .*//' | "
              "grep -oP '(^| )\\K--[a-z-]+' | grep -vxFf <(grep -o -- '--[a-z-]*' table) -e --help",
              commands[_i]->name);

    ck_assert_str_eq(strays.err, "");
    ck_assert_str_eq(strays.out, "");
}
END_TEST

START_TEST(man_page_has_the_variables_of_the_code)
{
    shell_output("grep -rhoP --include='*.[ch]' '\"\\KSAMPLER_[A-Z_]+(?=[\"=])' $ROOT/lib "
                 "$ROOT/tools | sort -u >table; grep -q SAMPLER_OUTPUT table");
    shell_output(MAN_PAGE
                 " | grep -A1 ^.TP | grep -oP '^.B \\KSAMPLER_\\w+' | sort | diff table -");
    shell_output(MAN_PAGE " | grep -oP 'SAMPLER_\\w+' | sort -u | diff table -");
}
END_TEST

/* The refusal of a wrong value comes from the code that reads it, and lists the right ones. */
static const struct {
    const char *command, *option, *operand, *section;
} choices[] = {
    {"report", "--by", "a.prof", "--by WHAT"},
    {"export", "--format", "a.prof", "--format FORMAT"},
    {"record", "--clock", "true", ".B SAMPLER_CLOCK"},
};

START_TEST(each_has_the_values_of_a_choice)
{
    const char *command = choices[_i].command, *option = choices[_i].option;

    write_profile();
    shell_output("{ sampler %s %s zzzzzz %s 2>&1 || true; } | "
                 "grep -oP '([a-z]+, )+[a-z]+( or [a-z]+)?' | grep -oP '[a-z]+' | "
                 "grep -vx or | sort >table",
                 command, option, choices[_i].operand);
    shell_output(COMPLETION "offers %s %s '' | tr -d : | sort | diff table -", command, option);
    shell_output("sampler %s --help | grep -e '  %s ' | grep -owFf table | sort -u | diff table -",
                 command, option);
    shell_output(MAN_PAGE " | sed -n '/^%s$/,/^.[TS][PSH]/p' | grep ^.B | grep -owFf table | "
                          "sort -u | diff table -",
                 choices[_i].section);
}
END_TEST

static const struct {
    const char *words, *offer;
} completions[] = {
    {"annotate fir", "firstMethod\n"},
    {"annotate --own-code --label key = value fir", "firstMethod\n"},
    {"annotate main a", "a.prof\n"},
    {"report --callers m", "main\n"},
    {"report --by label : key --flat a", "a.prof\n"},
    {"export --format = fo", "folded\n"},
    {"html -o a", "a.prof\n"},
    {"record -o a.prof -- sha256su", "sha256sum\n"},
    {"record cat a", "a.prof\n"},
    {"record cat --cl", "\n"},
};

START_TEST(completion_follows_the_line)
{
    write_profile();
    ck_assert_str_eq(shell_output(COMPLETION "offers %s | sort -u", completions[_i].words),
                     completions[_i].offer);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("manual");
    TCase *tests = add_case(suite, "agreement");

    tcase_add_test(tests, each_lists_the_commands);
    tcase_add_loop_test(tests, help_has_the_commands_options, 0, count_commands());
    tcase_add_loop_test(tests, man_page_has_the_commands_options, 0, count_commands());
    tcase_add_loop_test(tests, completion_has_the_commands_options, 0, count_commands());
    tcase_add_loop_test(tests, docs_use_only_the_commands_options, 0, count_commands());
    tcase_add_test(tests, man_page_has_the_variables_of_the_code);
    tcase_add_loop_test(tests, each_has_the_values_of_a_choice, 0, COUNT(choices));
    tcase_add_loop_test(tests, completion_follows_the_line, 0, COUNT(completions));
    return suite;
}
