/* The importer of the text of `perf script`. */
#include "fuzz/support/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise(&perf_script_importer, (struct bytes){data, size});
    return 0;
}
