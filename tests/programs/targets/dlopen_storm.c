/* Four threads load, call and unload shared libraries as fast as they can.
 * No hang on the loader's locks, no crash in code that has just been unmapped. */
#include "target.h"
#include <dlfcn.h>

typedef unsigned long crc_function(unsigned long, const void *, unsigned);

BURN void burn_after_loading(void)
{
    spin(0.085);
}

FRAME void use_plugins(void)
{
    static const char zeros[4096];
    void *zlib = dlopen("libz.so.1", RTLD_NOW);
    void *resolver = dlopen("libresolv.so.2", RTLD_LAZY);
    CHECK(zlib && resolver);
    crc_function *crc32 = (crc_function *)dlsym(zlib, "crc32");
    CHECK(crc32 && crc32(0, zeros, sizeof zeros) == 0xc71c0011);
    CHECK(dlclose(zlib) == 0);
    CHECK(dlclose(resolver) == 0);
}

static void *worker(void *unused)
{
    FOR_CPU (0.1)
        use_plugins();
    burn_after_loading();
    return unused;
}

int main(void)
{
    run_threads(4, worker);
    return ok();
}
