/* Carries on with reading or writing that an unwanted signal has cut short: see wait.h.
 * The kernel starts most such calls again itself, but not one on a socket with a time-out, nor one
 * that has moved some of its bytes. Signal-safe. */
#ifndef HOST_TRANSFER_H
#define HOST_TRANSFER_H

#include <sys/uio.h>

#include "signal/host/wait.h"

enum transfer_kind { RECEIVING, SENDING, CONNECTING };

struct transfer {
    struct wait wait;
    int file;
    enum transfer_kind kind;
    bool is_cut; /* the last try moved bytes, and might have moved more */
};

struct transfer transfer_begin(int file, enum transfer_kind kind);

/* After each try. If the socket's time has run out, sets errno as the call would have. */
bool transfer_goes_on(struct transfer *transfer, long result);

/* Like `send`. */
typedef ssize_t mover(int file, const void *bytes, size_t size, int flags);

/* For a call that would have moved all of these parts, and was cut after `done` bytes: moves the
 * rest, and returns the total. */
ssize_t transfer_finish(struct transfer *transfer, size_t done, const struct iovec *parts,
                        size_t count, mover *move, int flags);

#endif
