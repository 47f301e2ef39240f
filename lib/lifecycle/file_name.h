/* From SAMPLER_OUTPUT to a path. In a pattern, %n is the program, %p the pid, %h the host, %t the
 * run's start and %% a percent sign. */
#ifndef LIFECYCLE_FILE_NAME_H
#define LIFECYCLE_FILE_NAME_H

#include "format/records.h"
#include "format/sink.h"

/* Whether the user's pattern, which may be NULL, asks for a file for each process. */
bool file_name_is_per_process(const char *pattern);

/* Makes the user's pattern absolute, with the default name in a folder or for NULL. Returns whether
 * it is the default. */
bool file_name_resolve(const char *pattern, struct sink *resolved);

/* Signal-safe. */
void file_name_expand(const char *pattern, const struct process_record *process, uint64_t start_s,
                      struct sink *path);

#endif
