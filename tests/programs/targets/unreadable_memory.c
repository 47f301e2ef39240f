/* Works while what a walk would read cannot be read: its callers' frames, and a library's unwind
 * data. A SIGSEGV that it has blocked stays pending all the while. */
#include <dlfcn.h>
#include <link.h>

#include "target.h"

static uintptr_t page;

BURN void burn_below_protected_frames(void)
{
    spin(0.2);
}

/* The second run of each function is walked by rules that the first has left in the cache. */
FRAME void descend(uintptr_t callers_frame)
{
    volatile char *const gap = __builtin_alloca(2 * page);
    void *const protected = (void *)(callers_frame & -page);

    gap[0] = 0;
    spin(0.05);
    CHECK(mprotect(protected, page, PROT_NONE) == 0);
    burn_below_protected_frames();
    CHECK(mprotect(protected, page, PROT_READ | PROT_WRITE) == 0);
}

FRAME void hide_frames(void)
{
    volatile char *const gap = __builtin_alloca(2 * page);

    gap[0] = 0;
    descend((uintptr_t)__builtin_frame_address(0) + sizeof(void *));
    gap[0] = 0;
}

static int protect_unwind_data(struct dl_phdr_info *object, size_t size, void *protection)
{
    (void)size;
    for (int i = 0; strstr(object->dlpi_name, "libm.") && i < object->dlpi_phnum; i++) {
        const uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        if (object->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            return mprotect((void *)((start + page) & -page), page, *(int *)protection) == 0;
    }
    return 0;
}

BURN void burn_after_faults(void)
{
    spin(0.2);
}

int main(void)
{
    double (*const cosine)(double) = dlsym(dlopen("libm.so.6", RTLD_NOW), "cos");
    double (*const tangent)(double) = dlsym(dlopen("libm.so.6", RTLD_NOW), "tan");
    sigset_t faults, pending;

    page = getpagesize();
    hide_frames();

    CHECK(cosine && tangent && dl_iterate_phdr(protect_unwind_data, &(int){PROT_NONE}) == 1);
    FOR_CPU (0.1) {
        for (int i = 0; i < 10000; i++)
            cosine(i);
    }

    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    CHECK(sigprocmask(SIG_BLOCK, &faults, NULL) == 0 && kill(getpid(), SIGSEGV) == 0);
    burn_after_faults();
    FOR_CPU (0.1) { /* in code whose rules are not cached yet */
        for (int i = 0; i < 10000; i++)
            tangent(i);
    }
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGSEGV));
    return ok();
}
