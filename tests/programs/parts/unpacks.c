/* Runs plugin_a.so and then plugin_b.so, or the two that follow its first argument. That says how:
 *
 *     memory      from a file that has no path
 *     descriptor  through /dev/fd
 *     deleted     from a copy that is deleted as soon as it is loaded
 *     tidied      from a copy that is deleted after it has been used and closed
 */
#include <dlfcn.h>
#include <sys/sendfile.h>

#include "targets/target.h"

static void run(const char *mode, const char *original)
{
    const int is_copy = strcmp(mode, "deleted") == 0 || strcmp(mode, "tidied") == 0;
    const int from = open(original, O_RDONLY);
    const int to = is_copy                       ? creat("copy.so", 0700)
                   : strcmp(mode, "memory") == 0 ? memfd_create("plugin", 0)
                                                 : dup(from);
    char path[64] = "./copy.so";

    CHECK(from >= 0 && to >= 0);
    while (sendfile(to, from, NULL, 1 << 20) > 0)
        ;
    if (!is_copy)
        snprintf(path, sizeof path, "/dev/fd/%d", to);
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin && close(from) == 0 && close(to) == 0);
    CHECK(strcmp(mode, "deleted") != 0 || unlink(path) == 0);
    void (*const *entry)(void) = dlsym(plugin, "entry");
    for (int i = 0; i < 3; i++)
        (*entry)();
    CHECK(dlclose(plugin) == 0 && (strcmp(mode, "tidied") != 0 || unlink(path) == 0));
}

int main(int argc, char **argv)
{
    run(argv[1], argc > 3 ? argv[2] : part_path("plugin_a.so"));
    run(argv[1], argc > 3 ? argv[3] : part_path("plugin_b.so"));
    return ok();
}
