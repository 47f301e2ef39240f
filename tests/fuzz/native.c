/* sampler's own format. An input that starts with the magic is a file. Any other is the contents of
 * chunks, with the magic between them, and gets the checksums that mutation could never find. */
#include <string.h>

#include "format/chunk.h"
#include "fuzz/support/exercise.h"

enum { IMAGES = 2 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct chunk_packer packer;
    struct cursor input = cursor_over((struct bytes){data, size});
    ARRAY(uint8_t) file = {0};

    if (size > 0 && data[0] == (uint8_t)CHUNK_MAGIC[0]) {
        exercise(&native_importer, (struct bytes){data, size});
        return 0;
    }
    for (uint32_t i = 0; input.left > 0; i++) {
        const uint8_t *end = memmem(input.at, input.left, CHUNK_MAGIC, CHUNK_MAGIC_BYTES);
        const struct bytes contents =
            cursor_take(&input, end ? (size_t)(end - input.at) : input.left);
        const struct chunk_header header = {.image = i % IMAGES, .sequence = i / IMAGES};
        array_reserve(&file, file.count + CHUNK_BOUND(contents.size));
        file.count += chunk_pack(&packer, header, contents, file.items + file.count).size;
        cursor_take(&input, CHUNK_MAGIC_BYTES);
    }
    exercise(&native_importer, (struct bytes){file.items, file.count});
    array_free(&file);
    return 0;
}
