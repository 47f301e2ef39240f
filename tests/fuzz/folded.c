/* The importer of folded stacks, in each encoding. */
#include "fuzz/support/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise(&folded_importer, (struct bytes){data, size});
    return 0;
}
