/* How a run comes by its file, in the library and in the recorder alike.
 *
 * A default name is numbered until it is new. At a name that the user chose, runs of one program
 * that start at once on one host, as the ranks of an MPI job do, become one run and share the file.
 * Any other file there is set aside. Signal-safe, but it takes low descriptors. */
#ifndef RECORD_CLAIM_H
#define RECORD_CLAIM_H

#include "format/records.h"
#include "format/sink.h"

struct claim {
    const struct process_record *process;
    bool is_default_name;
    uint32_t run; /* changed to that of a run which it joins */
};

/* `path` is finished text, and may gain a number. Gives a descriptor, or minus an error number.
 * Other runs wait until claim_finish has been called on it, or on the copy that takes its place. */
long claim_open(struct claim *claim, struct sink *path);
void claim_finish(const struct claim *claim, int file);

/* Writes the closing line, for a file that was opened as `path` and may since have been moved or
 * removed. */
void claim_describe_outcome(int file, const char *path, uint64_t samples, struct sink *line);

#endif
