/* What is around zlib: members, padding, damage and the limit. */
#include "base/gzip.h"

#include "fuzz/support/exercise.h"

enum { LIMIT = 100000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    FILE *file = fmemopen((void *)data, size, "rb");
    FILE *inflated = gzip_recognises(file) ? gzip_inflate(file, "input", LIMIT) : NULL;

    if (inflated && ftello(inflated) > LIMIT)
        abort();
    if (inflated)
        fclose(inflated);
    fclose(file);
    return 0;
}
