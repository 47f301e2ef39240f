/* Lets a wrapper carry on with a wait that was cut short by a signal that the program should not
 * notice. The handler cannot do that: the kernel has forgotten which call it was, and when it
 * began.
 *
 *     struct wait wait = wait_begin(timeout > 0);
 *     do
 *         result = poll(files, count, wait_ms_left(&wait, timeout));
 *     while (wait_goes_on(&wait, result));
 *
 * Signal-safe; for the thread itself. */
#ifndef PROGRAM_WAIT_H
#define PROGRAM_WAIT_H

#include "signal/base/sys.h"

struct wait {
    clockid_t clock;
    uint64_t start;
    int saved_errno;
    unsigned excuses_before;
    bool is_resumed;
    struct timespec left;
};

/* The clock is read only for a wait that will ask how much time is left. */
struct wait wait_begin(bool is_timed);
struct wait wait_begin_on(clockid_t clock);

/* The same for a call that seldom blocks. */
struct wait wait_begin_transfer(void);

/* What is left of a relative time-out, which may be none: negative, or NULL. */
int wait_ms_left(const struct wait *wait, int ms);
const struct timespec *wait_time_left(struct wait *wait, const struct timespec *length);

/* After each try, one of these. The first says whether only unwanted signals came during it. The
 * second, whether they also made it fail, and if so resumes. */
bool wait_end(bool is_interrupted);
bool wait_goes_on(struct wait *wait, long result);

/* Before those, if the try may have been woken for a signal that another thread then took: one
 * that is unwanted counts, whichever thread it went to. */
void wait_share_excuses(const struct wait *wait);

/* Readies another try, and puts errno back. */
void wait_resume(struct wait *wait);

/* For handlers: an unwanted signal has come. Returns false if the thread is in no such wait. */
bool wait_excuse(void);

/* For handlers: one of the program's is about to run, which rightly ends a wait. */
void wait_answer(void);

/* Whether one has run since this was last asked. */
bool wait_take_answer(void);

/* Older headers lack it, and it is the same on every processor. */
enum { IO_URING_ENTER = 426 };

/* A wrapper sets this around that call. */
extern SIGNAL_SAFE_TLS volatile bool wait_is_on_ring;

#endif
