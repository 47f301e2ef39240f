/* Gets libunwind in the most private way that dlopen offers. */
#include <dlfcn.h>
#include <stdlib.h>

#include "arch/arch.h"

static __attribute__((constructor)) void load(void)
{
    if (!dlopen(LIBUNWIND_SONAME, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND))
        abort();
}
