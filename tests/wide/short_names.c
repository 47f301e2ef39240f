/* Short names, of every function in some large libraries, held against c++filt's names. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/shell.h"

#define RUST_PROGRAM(mangling)                                                                     \
    "/usr/bin/rustc -g " mangling " $ROOT/tests/programs/names/words.rs -o words && nm words"

static const struct {
    const char *symbols;
    size_t fewest;
} libraries[] = {
    {"nm $(g++ -print-file-name=libstdc++.a)", 3000},
    {"nm -D $(ldd $(realpath $(command -v clang)) | grep -oE '/[^ ]*(LLVM|clang)[^ ]*')", 40000},
    {RUST_PROGRAM(""), 500},
    {RUST_PROGRAM("-C symbol-mangling-version=v0"), 500},
};

/* From each whole name to what the page shows. */
static json_t *shown_names(const char *file)
{
    const json_t *data = shell_json("sampler html -o - %s | tr -d '\\n' | "
                                    "sed 's/.*id=\"data\"[^>]*>//; s,</script>.*,,'",
                                    file);
    const json_t *functions = json_object_get(data, "functions");
    json_t *shown = json_object(), *taken = json_object();

    for (size_t id = 1; id < json_array_size(functions); id++) {
        json_t *whole = json_array_get(json_array_get(functions, id), 0);
        json_t *brief = json_array_get(json_array_get(functions, id), 1);
        brief = json_string_length(brief) ? brief : whole;
        if (json_object_get(taken, json_string_value(brief)))
            ck_abort_msg("two functions are shown as %.900s", json_string_value(brief));
        json_object_set(taken, json_string_value(brief), whole);
        json_object_set(shown, json_string_value(whole), brief);
    }
    return shown;
}

/* The last part of a name that has no parameters, read from its end. Of an operator it is the word
 * and the first sign. */
static char *own_identifier(char *name)
{
    char *end = name + strlen(name);

    for (int depth = 0; end > name && (depth > 0 || strchr(">]):", end[-1])); end--) {
        const bool is_arrow = end[-1] == '>' && end[-2] == '-';
        depth += (strchr(">])", end[-1]) && !is_arrow) - (strchr("<[(", end[-1]) != NULL);
    }
    char *start = end;

    while (start > name && (isalnum((uint8_t)start[-1]) || strchr("_~{}#", start[-1])))
        start--;
    for (char *at = name; start == end && (at = strstr(at, "operator")); at++) {
        if (strchr(" <>=!+-*/%&|^~[(,", at[8]) && at[8])
            start = at, end = at + 9;
    }
    *end = '\0';
    return start;
}

START_TEST(each_name_holds_its_identifier_and_is_like_no_other)
{
    /* c++filt leaves the parameters on a thunk and on a clone, so their functions stand in. */
    shell_output("(%s) 2>/dev/null | awk '$2 ~ /^[TtWw]$/ && $3 ~ /^_[ZR]/ { sub(/@.*/, \"\", $3); "
                 "print $3 }' | sort -u >symbols && sed 's/$/ 1/' symbols >mangled && "
                 "c++filt -i <symbols >whole && sed 's/;/,/g; s/$/ 1/' whole >demangled && "
                 "sed -E 's/^_ZG?T[hvctn](n?[0-9]+_|[hv])*/_Z/' symbols | c++filt -ip >bare",
                 libraries[_i].symbols);
    const json_t *from_trees = shown_names("mangled"), *from_text = shown_names("demangled");
    FILE *wholes = fopen("whole", "r"), *bares = fopen("bare", "r");
    char *whole = NULL, *bare = NULL;
    size_t whole_size = 0, bare_size = 0, whole_bytes = 0, shown_bytes = 0;

    ck_assert(wholes && bares);
    ck_assert_uint_ge(json_object_size(from_trees), libraries[_i].fewest);
    while (getline(&whole, &whole_size, wholes) > 0 && getline(&bare, &bare_size, bares) > 0) {
        *strchr(whole, '\n') = *strchr(bare, '\n') = '\0';
        const char *identifier = own_identifier(bare);
        const char *tree = json_string_value(json_object_get(from_trees, whole));
        for (char *at = whole; (at = strchr(at, ';'));)
            *at = ','; /* as in the folded file */
        const char *text = json_string_value(json_object_get(from_text, whole));
        /* c++filt gives up on the longest symbols. */
        if (strncmp(whole, "_Z", 2) == 0)
            continue;
        if (!*identifier || !tree || !text || !strstr(tree, identifier) ||
            !strstr(text, identifier))
            ck_abort_msg("\"%s\" of %.900s is not in both %.900s and %.900s", identifier, whole,
                         tree, text);
        whole_bytes += strlen(whole);
        shown_bytes += strlen(tree);
    }
    ck_assert_uint_lt(shown_bytes, whole_bytes);
    free(whole);
    free(bare);
    fclose(wholes);
    fclose(bares);
}
END_TEST

START_TEST(a_d_program_has_its_own_names)
{
    shell_output("gdc -O1 -g $ROOT/tests/programs/names/tiles.d -o tiles && "
                 "sampler record -- ./tiles");
    ck_assert_double_gt(total_percent(shell_json("sampler report --json --focus tiles.Row.Row.lay"),
                                      "tiles.Row!(int).Row.lay(int)"),
                        99);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("short names");
    TCase *tests = add_case(suite, "libraries");

    tcase_add_loop_test(tests, each_name_holds_its_identifier_and_is_like_no_other, 0,
                        COUNT(libraries));
    tcase_add_test(tests, a_d_program_has_its_own_names);
    return suite;
}
