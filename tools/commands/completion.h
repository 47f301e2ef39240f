/* `sampler --complete WORD...`, which the scripts in tools/completion call. It reads the line by
 * the parser's own tables, so no shell's script knows a command or an option. */
#ifndef COMMANDS_COMPLETION_H
#define COMMANDS_COMPLETION_H

/* `words` are those after "sampler", up to the one being typed, and then NULL. The first line
 * printed is "files", "folders" or "programs", which the shell finds itself, or else "words". Each
 * of those follows on a line, with a tab and a description. Of "--name=VALUE", it is the value that
 * is completed. */
void print_completions(char **words);

#endif
