/* For the tests of names: profiles with one sample at every instruction of ./program, so that
 * nothing depends on where real samples happen to fall. */
#ifndef SUPPORT_INSTRUCTIONS_H
#define SUPPORT_INSTRUCTIONS_H

#include "support/shell.h"

#define SOURCES "$ROOT/tests/programs/names"
#define BUILD "gcc -O2 -g " SOURCES "/inlines.c -o program"
#define SPLIT "objcopy --only-keep-debug program kept && strip program && "
#define BY_ID "$(readelf -n program | sed -n 's|.*Build ID: \\(..\\)|\\1/|p')"

/* Commands that print the profile's functions, and the frames of each of its samples. */
#define FUNCTIONS "sampler export --format folded | tr ' ;' '\\n\\n' | sort -u"
#define FRAMES "sampler samples --lines | tail -n +2 | sed 's/.* - *//'"

/* Adds to ./a.prof, and leaves the addresses in ./addresses. `where` is options for objdump. */
void profile_instructions(const char *where);

/* The same, with a command that disassembles as objdump does. */
void profile_listing(const char *command);

/* Fails at the first line that differs, and shows it. */
void assert_same_lines(const char *ours, const char *theirs);

/* Holds each address that `addr2line`, a command, puts in a file with `file` in its name to the
 * functions and lines that it gives. Returns them: "outer (file:line) > inner (file:line)". */
const char *assert_frames_are_those_of(const char *addr2line, const char *file);

#endif
