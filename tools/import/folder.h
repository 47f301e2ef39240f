/* Which of a folder's files are its profiles. docs/exchange.md has the rules. */
#ifndef IMPORT_FOLDER_H
#define IMPORT_FOLDER_H

#include "model/profile.h"

/* For fnmatch, the files of a series' runs. Rotation puts a time after the number. */
#define RUN_FILE_PATTERN(number) "run-" number "?(-+([0-9TZ])).prof"
#define ANY_RUN "+([0-9])"

/* Adds the paths to `profiles`, in order, and to `warnings` a reason for each file that looks like
 * a profile and is left out. The texts are in `texts`. Complains if there is none. */
bool folder_find_profiles(const char *folder, text_array *profiles, text_array *warnings,
                          struct arena *texts);

/* If some of the profiles are the runs of a series, leaves out the others, with a warning each. */
void folder_keep_series(text_array *profiles, text_array *warnings, struct arena *texts);

/* The newest *.prof in the working folder. Complains and gives NULL if there is none. */
const char *folder_find_newest(struct arena *texts);

#endif
