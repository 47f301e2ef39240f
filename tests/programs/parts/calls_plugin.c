/* A C program that runs new_and_delete.so, whose C++ library stays out of the global scope. */
#include <dlfcn.h>

int main(int count, char **arguments)
{
    void *const plugin = count == 2 ? dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL) : 0;
    int (*const run)(void) = plugin ? dlsym(plugin, "use_every_form") : 0;

    return run ? run() : 2;
}
