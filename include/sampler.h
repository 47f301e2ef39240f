/* sampler's interface for programs that control their own profiling. Link with -lsampler: nothing
 * is sampled until sampler_start, unless the library is also preloaded.
 *
 * Every function may be called from any thread, but not from a signal handler. Each returns 0, or
 * -1 with errno set. */
#ifndef SAMPLER_H
#define SAMPLER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Starts sampling every thread. `path` means what SAMPLER_OUTPUT does, which NULL falls back on;
 * the other SAMPLER_ settings apply too. EALREADY: a profile is being taken. Otherwise errno says
 * why the file could not be opened. */
int sampler_start(const char *path);

/* Finishes the profile and closes its file; sampler_start may follow. EINVAL: none is being taken.
 * Otherwise errno says why the last samples could not be written. */
int sampler_stop(void);

/* No timer runs between these. They do not nest, and either may be repeated. EINVAL as above. */
int sampler_pause(void);
int sampler_resume(void);

/* Writes out every sample taken so far. Errors are as for sampler_stop. */
int sampler_flush(void);

/* Labels the calling thread's samples from now on, beside its other labels. A value of NULL or ""
 * removes the key. The text is copied, there is no system call but to map room for each 16 KB of
 * new labels, and a profile need not be under way. EINVAL: no key. E2BIG: a thread's labels take
 * over 1 KB. ENOSPC: the process has used too many different ones. After the last two, the thread
 * is without that key. */
int sampler_label(const char *key, const char *value);

#ifdef __cplusplus
}
#endif

#endif
