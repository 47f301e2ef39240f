/* From a command as it would be typed in a shell to the words to execute. */
#ifndef LAUNCH_SHELL_LINE_H
#define LAUNCH_SHELL_LINE_H

#include "base/memory.h"

/* A program and its arguments are run directly, so that a runtime can be given its flags. Anything
 * else goes to sh. The words lie in `arena`, with a NULL after them; the caller frees the array. */
text_array shell_line_words(const char *line, struct arena *arena);

#endif
