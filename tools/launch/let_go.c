#include "launch/let_go.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/proc.h"

void let_go_of_descriptor(int descriptor)
{
    const int nothing = descriptor <= STDERR_FILENO ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;

    if (nothing < 0 || dup2(nothing, descriptor) < 0)
        close(descriptor);
    if (nothing >= 0)
        close(nothing);
}

id_array let_go_list(void)
{
    id_array listed = proc_list("/proc/self/fd"), open = {0};

    array_push(&listed, STDIN_FILENO); /* which is no pid, and so not listed */
    FOR_EACH (descriptor, &listed) {
        if (fcntl((int)*descriptor, F_GETFD) >= 0) /* the listing's own is closed by now */
            array_push(&open, *descriptor);
    }
    array_free(&listed);
    return open;
}

void let_go_of_descriptors(id_array *list, int kept, int also_kept)
{
    FOR_EACH (descriptor, list) {
        if ((int)*descriptor != kept && (int)*descriptor != also_kept)
            let_go_of_descriptor((int)*descriptor);
    }
    array_free(list);
}

void let_go_of_directory(void)
{
    (void)!chdir("/");
}

void let_go_of_all_but(int kept)
{
    id_array open = let_go_list();

    let_go_of_descriptors(&open, kept, kept);
    let_go_of_directory();
}
