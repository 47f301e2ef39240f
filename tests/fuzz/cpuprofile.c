/* The importer of .cpuprofile files. */
#include "fuzz/support/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise(&cpuprofile_importer, (struct bytes){data, size});
    return 0;
}
