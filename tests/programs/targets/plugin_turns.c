/* Two plug-ins take turns at one address, opened by a relative name from a folder that the program
 * then leaves. Each keeps its own name: burn_in_plugin_a and burn_in_plugin_b. */
#include "target.h"
#include <dlfcn.h>

int main(void)
{
    /* An old loader has a gap that the plug-ins fit in. It is met first, and must not claim them.
     */
    FOR_CPU (0.02)
        CHECK(dlsym(RTLD_DEFAULT, "printf"));
    for (int turn = 0; turn < 20; turn++) {
        CHECK(chdir(part_path("")) == 0);
        void *plugin = dlopen(turn % 2 ? "./plugin_b.so" : "./plugin_a.so", RTLD_NOW);
        CHECK(plugin && chdir("/") == 0);
        void (*const *entry)(void) = dlsym(plugin, "entry");
        CHECK(entry);
        (*entry)();
        CHECK(dlclose(plugin) == 0);
    }
    return ok();
}
