/* The SIGPROF handler, which takes the samples. */
#ifndef SAMPLE_HANDLER_H
#define SAMPLE_HANDLER_H

#include "arch/arch.h"

/* Install it with SA_ONSTACK and every signal blocked. It needs about 24 KB of our own stack. */
signal_handler on_sigprof;

/* Once the session has stopped running, waits for the samples that were under way. */
void handler_await_all(void);

/* `on_overdue` is called by a tick that finds SAMPLER_DURATION over, before it takes a sample. */
void handler_init(void (*on_overdue)(void));

#endif
