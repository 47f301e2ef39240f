/* Opens the files that the reader writes, never through a link that another user planted: see
 * path/path.h. These fail with -1 and set errno. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "path/path.h"

/* As open(2). */
int file_open(const char *path, int flags, unsigned mode);

/* As path_find. After a success, the caller closes `found->folder`. */
int file_find(struct path_walk *found, const char *path, enum path_ending ending);

/* As `mkdir -p`. Gives an O_PATH descriptor of the folder. */
int file_make_folder(const char *path, unsigned mode);

/* As strerror, but it knows PATH_PLANTED. */
const char *file_error(int error);

#endif
