/* What all the reading commands share: their options, and the way from files to a finished
 * profile, which is decode → names → filters. */
#ifndef COMMANDS_READING_H
#define COMMANDS_READING_H

#include "commands/command.h"
#include "model/profile.h"

/* Reads `count` operands from the one at `first` into `profile`, with the enum keep that the
 * command needs, and prints the warnings. Returns an exit status. Whatever that is, the caller
 * calls profile_free. The function that the command is about, if not NULL, is never hidden. */
int read_profiles_about(const char *function, struct profile *profile,
                        const struct arguments *arguments, size_t first, size_t count,
                        unsigned keep);

static inline int read_some_profiles(struct profile *profile, const struct arguments *arguments,
                                     size_t first, size_t count, unsigned keep)
{
    return read_profiles_about(NULL, profile, arguments, first, count, keep);
}

static inline int read_profiles(struct profile *profile, const struct arguments *arguments,
                                unsigned keep)
{
    return read_some_profiles(profile, arguments, 0, arguments->operands.count, keep);
}

#endif
