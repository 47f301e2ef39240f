/* Gets libunwind in the most private way that dlopen offers. */
#include <dlfcn.h>
#include <stdlib.h>

static __attribute__((constructor)) void load(void)
{
    if (!dlopen("libunwind-x86_64.so.8", RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND))
        abort();
}
