/* The functions that our wrappers stand in front of: libc's, or the next interposer's. */
#ifndef LIFECYCLE_NEXT_H
#define LIFECYCLE_NEXT_H

// clang-format off
#define NEXT_FUNCTIONS(X)                                                                          \
    X(sigaction) X(sigaltstack) X(pthread_sigmask) X(sigpending) X(sigsuspend) X(sigtimedwait)     \
    X(signalfd) X(setitimer) X(getitimer) X(__monstartup) X(pthread_create) X(thrd_create)         \
    X(execve) X(execvpe) X(fexecve) X(execveat) X(posix_spawn) X(posix_spawnp) X(_Fork) X(daemon)  \
    X(_exit) X(quick_exit) X(dlclose) X(close) X(close_range) X(closefrom) X(setuid) X(seteuid)    \
    X(setreuid) X(setresuid) X(setgid) X(setegid) X(setregid) X(setresgid) X(setgroups)            \
    X(initgroups) X(chroot) X(unshare) X(setns) X(kill) X(pthread_kill)
// clang-format on

enum next_function {
#define AS_ENUMERATOR(name) NEXT_##name,
    NEXT_FUNCTIONS(AS_ENUMERATOR) NEXT_COUNT
#undef AS_ENUMERATOR
};

/* NEXT(close)(fd) calls it. Signal-safe after next_find_all; works before that too. */
#define NEXT(name) ((__typeof__(name) *)next_find(NEXT_##name))

void *next_find(enum next_function function);
void next_find_all(void);

#define EXPORTED __attribute__((visibility("default")))

#endif
