/* V8's heap, read through a file so that an address is an offset in the input. */
#include "signal/language/v8_objects.h"

#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/support/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("heap", 0);
    const uintptr_t first = READER_WINDOW_BYTES; /* the reader takes nothing lower */
    struct v8 v8 = {128, 200, 250, 251, 252, 8, 8, 16, 16, 32, .scope_first_variable = 3};

    if (pwrite(file, data, size, (off_t)first) == (ssize_t)size &&
        ftruncate(file, (off_t)(size + 2 * first)) == 0) {
        for (; v8.scope_first_variable <= 5; v8.scope_first_variable += 2)
            v8_frame_of(&(struct reader){.memory.file = file, .v8 = &v8}, first + 1);
    }
    close(file);
    return 0;
}
