#include "format/chunk.h"

#include "format/sink.h"

enum {
    CRC_OFFSET = CHUNK_HEADER_BYTES - 4,
    DEFLATE_LEVEL = 4,
    DEFLATE_WINDOW_BITS = 14,
    DEFLATE_MEMORY_LEVEL = 6,
    LEAST_DEFLATED_BYTES =
        256, /* less would hardly shrink, and is all that a brief process writes */
};

static void *take_from_arena(void *owner, uInt count, uInt size)
{
    struct chunk_packer *packer = owner;
    const size_t bytes = ((size_t)count * size + 15) & ~(size_t)15;

    if (bytes > sizeof packer->arena - packer->used)
        return NULL;
    packer->used += bytes;
    return packer->arena + packer->used - bytes;
}

static void leave_in_arena(void *owner, void *block)
{
    (void)owner;
    (void)block;
}

static bool reset_stream(struct chunk_packer *packer)
{
    if (packer->stream.state)
        return deflateReset(&packer->stream) == Z_OK;
    packer->used = 0;
    packer->stream =
        (z_stream){.zalloc = take_from_arena, .zfree = leave_in_arena, .opaque = packer};
    return deflateInit2(&packer->stream, DEFLATE_LEVEL, Z_DEFLATED, DEFLATE_WINDOW_BITS,
                        DEFLATE_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
}

static void put_deflated(struct sink *sink, struct chunk_packer *packer, struct bytes contents)
{
    z_stream *const stream = &packer->stream;

    sink->failed = !reset_stream(packer);
    stream->next_in = (Bytef *)contents.data;
    stream->avail_in = (uInt)contents.size;
    stream->next_out = sink->data;
    stream->avail_out = (uInt)sink->capacity;
    sink->failed = sink->failed || deflate(stream, Z_FINISH) != Z_STREAM_END;
    sink->size = stream->total_out;
}

/* A zlib stream of one stored block, which spares the compressor's dozen page faults. */
static void put_stored(struct sink *sink, struct bytes contents)
{
    const uint32_t sum = (uint32_t)adler32(1, contents.data, (uInt)contents.size);

    sink_bytes(sink, (struct bytes){"\x78\x01\x01", 3});
    sink_fixed(sink, contents.size, 2);
    sink_fixed(sink, (uint16_t)~contents.size, 2);
    sink_bytes(sink, contents);
    sink_fixed(sink, __builtin_bswap32(sum), 4);
}

static uint32_t crc_of(const uint8_t *chunk, uint32_t stored_size)
{
    return (uint32_t)crc32(crc32(0, chunk, CRC_OFFSET), chunk + CHUNK_HEADER_BYTES, stored_size);
}

struct bytes chunk_pack(struct chunk_packer *packer, struct chunk_header header,
                        struct bytes contents, uint8_t *out)
{
    struct sink head = sink_over(out, CHUNK_HEADER_BYTES);
    struct sink body =
        sink_over(out + CHUNK_HEADER_BYTES, CHUNK_BOUND(contents.size) - CHUNK_HEADER_BYTES);

    if (contents.size < LEAST_DEFLATED_BYTES)
        put_stored(&body, contents);
    else
        put_deflated(&body, packer, contents);
    if (body.failed)
        return (struct bytes){out, 0};

    sink_bytes(&head, (struct bytes){CHUNK_MAGIC, CHUNK_MAGIC_BYTES});
    sink_fixed(&head, FORMAT_VERSION, 4);
    sink_fixed(&head, header.run, 4);
    sink_fixed(&head, header.image, 8);
    sink_fixed(&head, header.sequence, 4);
    sink_fixed(&head, header.samples, 4);
    sink_fixed(&head, body.size, 4);
    sink_fixed(&head, contents.size, 4);
    sink_fixed(&head, crc_of(out, (uint32_t)body.size), 4);
    return (struct bytes){out, head.size + body.size};
}

enum chunk_status chunk_read_header(struct bytes bytes, struct chunk_header *header)
{
    struct cursor cursor = cursor_over(bytes);
    const size_t magic_size = bytes.size < CHUNK_MAGIC_BYTES ? bytes.size : CHUNK_MAGIC_BYTES;

    if (magic_size > 0 && memcmp(bytes.data, CHUNK_MAGIC, magic_size) != 0)
        return CHUNK_DAMAGED;
    cursor_take(&cursor, CHUNK_MAGIC_BYTES);
    header->version = (uint32_t)cursor_fixed(&cursor, 4);
    header->run = (uint32_t)cursor_fixed(&cursor, 4);
    header->image = cursor_fixed(&cursor, 8);
    header->sequence = (uint32_t)cursor_fixed(&cursor, 4);
    header->samples = (uint32_t)cursor_fixed(&cursor, 4);
    header->stored_size = (uint32_t)cursor_fixed(&cursor, 4);
    header->contents_size = (uint32_t)cursor_fixed(&cursor, 4);
    header->crc = (uint32_t)cursor_fixed(&cursor, 4);

    if (header->version > FORMAT_VERSION)
        return CHUNK_NEWER;
    if (cursor.failed)
        return CHUNK_TRUNCATED;
    if (header->version == 0 || header->stored_size > CHUNK_MAX_CONTENTS ||
        header->contents_size > CHUNK_MAX_CONTENTS)
        return CHUNK_DAMAGED;
    return CHUNK_COMPLETE;
}

enum chunk_status chunk_unpack(struct bytes bytes, const struct chunk_header *header,
                               uint8_t *contents)
{
    const uint8_t *chunk = bytes.data;
    uLongf size = header->contents_size;

    if (bytes.size < CHUNK_HEADER_BYTES + (size_t)header->stored_size)
        return CHUNK_TRUNCATED;
    if (crc_of(chunk, header->stored_size) != header->crc ||
        uncompress(contents, &size, chunk + CHUNK_HEADER_BYTES, header->stored_size) != Z_OK ||
        size != header->contents_size)
        return CHUNK_DAMAGED;
    return CHUNK_COMPLETE;
}
