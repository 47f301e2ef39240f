#include "signal/state/kept_exports.h"

#include <stdatomic.h>

#include "signal/base/footprint.h"

enum { BLOCK_COUNT = 3, USUAL_NUMBER_BYTES = 12 };

/* A copy goes to the first with room, and each is mapped when it is first needed. */
static const size_t block_bytes[BLOCK_COUNT] = {32 << 10, 512 << 10, 4 << 20};

static void *_Atomic blocks[BLOCK_COUNT];
static _Atomic size_t used[BLOCK_COUNT];

struct sink kept_exports_reserve(size_t count, size_t name_bytes)
{
    const size_t size = count * USUAL_NUMBER_BYTES + name_bytes;

    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        size_t start = used[i];
        while (size <= block_bytes[i] - start && footprint_take_once(&blocks[i], block_bytes[i])) {
            if (atomic_compare_exchange_weak(&used[i], &start, start + size))
                return sink_over((char *)blocks[i] + start, size);
        }
    }
    return (struct sink){0};
}

void kept_exports_put(struct sink *exports, const struct symbol_record *symbol)
{
    sink_varint(exports, symbol->address);
    sink_varint(exports, symbol->size);
    sink_sized(exports, symbol->name);
}

bool kept_exports_next(struct cursor *exports, struct symbol_record *symbol)
{
    symbol->address = cursor_varint(exports);
    symbol->size = cursor_varint(exports);
    symbol->name = cursor_sized(exports);
    return !exports->failed;
}
