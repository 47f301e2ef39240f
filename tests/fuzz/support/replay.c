/* Stands in for libFuzzer: gives the target each file that is named. */
#include <sys/stat.h>

#include "fuzz/support/exercise.h"

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        struct stat status;
        if (!file || fstat(fileno(file), &status) != 0) {
            perror(paths[i]);
            return 1;
        }
        uint8_t *data = allocate((size_t)status.st_size, 1);
        LLVMFuzzerTestOneInput(data, fread(data, 1, (size_t)status.st_size, file));
        free(data);
        fclose(file);
    }
    return 0;
}
