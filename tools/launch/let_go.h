/* A process of ours that lives beside the program must not hold what the program has let go of: the
 * reader of a pipe would wait for its end, and a disk could not be unmounted. */
#ifndef LAUNCH_LET_GO_H
#define LAUNCH_LET_GO_H

#include "base/memory.h"

/* Closes every descriptor but one, and leaves the working directory. A standard stream leads to
 * /dev/null afterwards. */
void let_go_of_all_but(int kept);

/* The same in steps. The second frees the list that the first gives. */
id_array let_go_list(void);
void let_go_of_descriptors(id_array *list, int kept, int also_kept);
void let_go_of_descriptor(int descriptor);
void let_go_of_directory(void);

#endif
