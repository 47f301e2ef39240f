/* Remembers the files that this command has read, so that what it writes neither replaces one of
 * them nor shows a profile to users who could not read it. */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <sys/stat.h>

enum input_kind { INPUT_NONE, INPUT_BINARY, INPUT_PROFILE, INPUT_PACK };

void input_note(int descriptor, enum input_kind kind);

enum input_kind input_kind_of(const struct stat *file);

/* The permissions that a file of this group may have, if it is made from the profiles. */
mode_t input_widest_mode(gid_t group);

#endif
