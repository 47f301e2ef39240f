#include "launch/shell_line.h"

#include <string.h>
#include <wordexp.h>

#include "launch/program.h"

text_array shell_line_words(const char *line, struct arena *arena)
{
    text_array words = {0};
    wordexp_t expanded;

    /* wordexp refuses operators and substitutions, but knows nothing of comments. */
    if (!strchr(line, '#') && wordexp(line, &expanded, WRDE_NOCMD) == 0) {
        char *const *word = expanded.we_wordv;
        if (expanded.we_wordc > 0 && !strchr(*word, '=') && program_find(*word).path[0]) {
            for (; *word; word++)
                array_push(&words, arena_copy(arena, *word, strlen(*word)));
        }
        wordfree(&expanded);
    }
    if (words.count == 0) {
        array_push(&words, "/bin/sh");
        array_push(&words, "-c");
        array_push(&words, line);
    }
    array_push(&words, NULL);
    words.count--;
    return words;
}
