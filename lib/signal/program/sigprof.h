/* Lets the program block SIGPROF, and have SIGPROFs of its own, while ours go on arriving.
 *
 * The kernel's mask never has SIGPROF in it on the program's behalf; each thread remembers that it
 * should. A SIGPROF of the program's that arrives meanwhile is held here, as the kernel would have
 * held it. Signal-safe. A `mask` is the kernel's, for the calling thread. */
#ifndef PROGRAM_SIGPROF_H
#define PROGRAM_SIGPROF_H

#include "signal/state/thread.h"

/* sigreturn and siglongjmp change the mask without telling us. So a block is taken to have ended
 * once the mask has lost any signal that was in it when the block began. */
bool program_sigprof_is_blocked(uint64_t mask);
bool program_sigprof_may_be_blocked(void); /* whatever the mask */
void program_sigprof_set_blocked(bool blocked, uint64_t old_mask, uint64_t new_mask);
void program_sigprof_block_in_handler(uint64_t interrupted_mask, uint64_t handler_mask);

/* For a thread that is taken in with this mask. Returns the one that the kernel should have. */
uint64_t program_sigprof_adopt_mask(uint64_t mask);

/* Around the start of a thread or a program, which inherits the kernel's mask: blocks SIGPROF in
 * earnest if the program has. The first one's result is for the second. */
bool program_sigprof_bequeath(void);
void program_sigprof_reclaim(bool was_bequeathed);

/* For the handler. Holds a signal of the program's if it is blocked, or drops it if it is ignored,
 * and says so. */
bool program_sigprof_hold(const siginfo_t *info, ucontext_t *context);

/* For the handler, after a signal of ours. Swaps in a held one, if the program can have it now. */
bool program_sigprof_release(siginfo_t *info, const ucontext_t *context);

bool program_sigprof_is_held(void);
bool program_sigprof_take(siginfo_t *info);

/* Says that the calling thread waits for SIGPROF, and so may be sent a held one. */
void program_sigprof_set_awaited(bool awaited);

/* A poke is a SIGPROF that only tells a thread to look for a held one, or for a request. A wait
 * goes on after it. */
void program_sigprof_poke(const struct thread *thread);

/* Pokes the caller, if a signal is held and is not blocked. */
void program_sigprof_poke_self(void);

/* Whether a SIGPROF is neither a clock's nor a poke. */
bool program_sigprof_is_own(const siginfo_t *info);

/* Takes every SIGPROF that is held or pending for the caller, and gives the program's, if any. */
bool program_sigprof_take_own(siginfo_t *programs);

/* pthread_kill, by way of a poke: the kernel would merge the signal with a pending one of ours.
 * Returns false to leave it to the kernel after all. */
bool program_sigprof_send(uintptr_t thread_id);

/* A signalfd can read only what the kernel holds. From now on, a thread that gets a blocked SIGPROF
 * of the program's steps aside: it stops its clock and blocks the signal in earnest. So does one
 * whose time-outs such signals keep starting over. */
void program_sigprof_expect_signalfd(void);

/* Lets such a thread be sampled again, if the signal has been read. */
void program_sigprof_step_back(void);
bool program_sigprof_has_stepped_aside(const struct thread *thread);

/* Discards a held signal, as SIG_IGN and fork do. */
void program_sigprof_discard(void);

#endif
