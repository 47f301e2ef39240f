/* The thread dump that a JVM answers with. */
#include "attach/dump/java_threads.h"

#include <string.h>

#include "fuzz/support/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_of(data, size);
    struct java_threads java = java_threads_parse(text);

    FOR_EACH (thread, &java.threads) {
        const uint32_t owner = java_threads_owner(&java, thread->monitor);
        if (thread->first_frame + thread->depth > java.frames.count ||
            (owner && !java_threads_find(&java, owner)))
            abort();
    }
    FOR_EACH (frame, &java.frames) {
        if (strlen(frame->method) + strlen(frame->file) > size)
            abort();
    }
    java_threads_free(&java);
    free(text);
    return 0;
}
