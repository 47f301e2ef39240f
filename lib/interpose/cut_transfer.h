/* Carries on with reading or writing that an unwanted signal has cut short: see
 * signal/program/wait.h. The kernel starts most such calls again itself, but not one on a socket
 * with a time-out, nor one that has moved some of its bytes. Signal-safe. */
#ifndef INTERPOSE_CUT_TRANSFER_H
#define INTERPOSE_CUT_TRANSFER_H

#include <sys/socket.h>

#include "signal/program/wait.h"

enum transfer_kind { NO_TRANSFER, RECEIVING, SENDING, CONNECTING };

struct transfer {
    struct wait wait;
    int file;
    enum transfer_kind kind;
    long cut_at; /* the bytes that the last try moved, if it might have moved more; or 0 */
};

struct transfer transfer_begin(int file, enum transfer_kind kind);

/* After each try. If the socket's time has run out, sets errno as the call would have. */
bool transfer_goes_on(struct transfer *transfer, long result);

/* For a call that was cut: these move the rest if the call would have, and return the total. The
 * flags are those of `send` or `recv`. */
long transfer_finish(struct transfer *transfer, const void *bytes, size_t size, int flags);
long transfer_finish_parts(struct transfer *transfer, const struct iovec *parts, size_t count,
                           int flags);
long transfer_finish_message(struct transfer *transfer, const struct msghdr *message, int flags);

/* A wrapper's whole body. `if_cut` gives the result then, and may look at `transfer`. */
#define RETURN_TRANSFERRED(file, kind, call, if_cut)                                               \
    for (struct transfer transfer = transfer_begin(file, kind);;) {                                \
        const __typeof__(call) result = (call);                                                    \
        if (!transfer_goes_on(&transfer, result))                                                  \
            return transfer.cut_at ? (if_cut) : result;                                            \
    }

#endif
