/* Reaches a file for writing without going through a link that another user planted. The kernel's
 * own guard is often off, and covers only sticky folders. A path is walked one name at a time, on
 * descriptors, so nothing can be swapped between its check and its use.
 *
 * Shared by the library and the reader. Signal-safe, and needs little stack. Functions fail with
 * minus an error number. */
#ifndef PATH_PATH_H
#define PATH_PATH_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>

/* An error number that opening a file has no other use for, and its description. */
#define PATH_PLANTED EMLINK
#define PATH_PLANTED_TEXT "The path has a link or a file that another user could have planted"

struct path_walk {
    /* Set by the caller: makes a system call, and gives its result or minus the error number. */
    long (*call)(long number, long first, long second, long third, long fourth);

    /* Where the path has led. */
    int folder;
    char *name;
    bool is_in_proc; /* the name is a link that only the kernel can follow, as /proc/self/fd/1 is */

    char text[PATH_MAX + NAME_MAX]; /* what is left to walk lies at the end */
};

enum path_ending { PATH_KEEP_LAST_LINK, PATH_FOLLOW_LAST_LINK };

/* Finds the folder and the name of a file, which need not exist. Only links of this user's and of
 * root's are followed. After a success, the caller closes the folder. */
long path_find(struct path_walk *walk, const char *path, enum path_ending ending);

/* As open(2). In a folder that others can write to, it also refuses a file that has a second name,
 * and if the folder is sticky, a file of theirs. */
long path_open(struct path_walk *walk, const char *path, int flags, unsigned mode);

#endif
