/* The pprof importer. Its seeds are not gzipped, so that mutations reach the messages. */
#include "fuzz/support/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise(&pprof_importer, (struct bytes){data, size});
    return 0;
}
