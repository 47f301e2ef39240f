/* Brings its own liblzma and libunwind, as a Python or Julia distribution does, and opens them by
 * name. The loader knows a name only once, so it must not have met the system's through us. */
#include "arch/arch.h"
#include "target.h"
#include <dlfcn.h>

BURN void burn_between_libraries(void)
{
    FOR_CPU (0.15)
        spin_once();
}

int main(void)
{
    static const char *const names[] = {"liblzma.so.5", "libunwind.so.8", LIBUNWIND_SONAME};

    burn_between_libraries();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        void *library = dlopen(names[i], RTLD_NOW);
        CHECK(library && dlsym(library, "namesake_version"));
    }
    burn_between_libraries();
    return ok();
}
