/* The completions of zsh and fish, in those shells. */
#include "support/shell.h"

static const struct {
    const char *typed, *completed;
} lines[] = {
    {"rep", "report"},
    {"report --fl", "--flat"},
    {"export --format sv", "svg"},
    {"export --format=cpu", "--format=cpuprofile"},
    {"report --by lab", "label:"},
    {"report --callers fir", "firstMethod"},
    {"report a.", "a.prof"},
    {"annotate --source sou", "sources/"},
    {"record -- sha256su", "sha256sum"},
};

static void make_files(void)
{
    shell_output("mkdir sources && echo 'main;firstMethod 5' >a.prof");
}

START_TEST(fish_offers_the_word)
{
    make_files();
    ck_assert_str_eq(
        shell_output("HOME=$PWD fish --no-config -c 'source $ROOT/tools/completion/sampler.fish; "
                     "complete -C \"sampler %s\"' | cut -f1 | tr -d '\\n'",
                     lines[_i].typed),
        lines[_i].completed);
}
END_TEST

/* Zsh completes only on a terminal. After the tab, Ctrl-X saves the line and leaves. */
START_TEST(zsh_completes_the_word)
{
    make_files();
    shell_output("cat >.zshrc <<'END'\n"
                 "fpath=($ROOT/tools/completion $fpath); autoload compinit; compinit -D -u\n"
                 "save() { print -rn -- ${${=BUFFER}[-1]} >word; exit }\n"
                 "zle -N save; bindkey -e; bindkey -rp '^X'; bindkey '^X' save; PS1=ready\n"
                 "END");
    shell_output("ZDOTDIR=$PWD TERM=xterm zsh -fc 'zmodload zsh/zpty; zpty z zsh -d -i; "
                 "zpty -r z text \"*ready*\"; zpty -wn z \"sampler %s\t\030\"; zpty -r z; true'",
                 lines[_i].typed);
    ck_assert_str_eq(shell_output("cat word"), lines[_i].completed);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("completion");
    TCase *tests = add_case(suite, "completion");

    tcase_add_loop_test(tests, fish_offers_the_word, 0, COUNT(lines));
    tcase_add_loop_test(tests, zsh_completes_the_word, 0, COUNT(lines));
    return suite;
}
