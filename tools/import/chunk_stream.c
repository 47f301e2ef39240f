#include "import/chunk_stream.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

enum { WINDOW_BYTES = 256 << 10 };

/* False headers that each claim the rest of the file would make the search quadratic. */
enum { WASTE_FACTOR = 8, WASTE_ALLOWANCE = 8 * CHUNK_MAX_CONTENTS };

/* The bytes from the stream's offset on: `wanted` or more, unless the file ends first. */
static struct bytes peek(struct chunk_stream *stream, size_t wanted)
{
    const uint64_t left = stream->source->size - stream->offset;
    FILE *file = stream->source->file;

    if (stream->offset + MIN(wanted, left) > stream->window_offset + stream->window.count ||
        !stream->window.items) {
        const size_t size = MIN(wanted + WINDOW_BYTES, left);
        array_reserve(&stream->window, size);
        stream->window_offset = stream->offset;
        stream->window.count = fseeko(file, (off_t)stream->offset, SEEK_SET) == 0
                                   ? fread(stream->window.items, 1, size, file)
                                   : 0;
        if (ferror(file))
            stream->error = errno;
    }
    const size_t skipped = stream->offset - stream->window_offset;
    return (struct bytes){stream->window.items + skipped, stream->window.count - skipped};
}

static enum chunk_status try_chunk(struct chunk_stream *stream, struct chunk_header *header)
{
    enum chunk_status status = chunk_read_header(peek(stream, CHUNK_HEADER_BYTES), header);

    if (status != CHUNK_COMPLETE)
        return status;
    const size_t size = CHUNK_HEADER_BYTES + (size_t)header->stored_size;
    if (size > stream->source->size - stream->offset)
        return CHUNK_TRUNCATED;
    if (stream->wasted_bytes > WASTE_FACTOR * stream->offset + WASTE_ALLOWANCE)
        return CHUNK_DAMAGED;
    array_reserve(&stream->contents, header->contents_size);
    status = chunk_unpack(peek(stream, size), header, stream->contents.items);
    stream->wasted_bytes += status == CHUNK_COMPLETE ? 0 : size;
    return status;
}

static void skip_to_next_magic(struct chunk_stream *stream)
{
    stream->offset++;
    for (;;) {
        const struct bytes bytes = peek(stream, CHUNK_MAGIC_BYTES);
        const uint8_t *magic = memmem(bytes.data, bytes.size, CHUNK_MAGIC, CHUNK_MAGIC_BYTES);
        if (bytes.size < CHUNK_MAGIC_BYTES) {
            stream->offset = stream->source->size;
            return;
        }
        if (magic) {
            stream->offset += (uint64_t)(magic - (const uint8_t *)bytes.data);
            return;
        }
        stream->offset += bytes.size - (CHUNK_MAGIC_BYTES - 1);
    }
}

bool chunk_stream_next(struct chunk_stream *stream, struct chunk_header *header,
                       struct bytes *contents)
{
    while (stream->offset < stream->source->size && !stream->error) {
        const uint64_t start = stream->offset;
        const enum chunk_status status = try_chunk(stream, header);

        if (status == CHUNK_COMPLETE) {
            stream->offset += CHUNK_HEADER_BYTES + (uint64_t)header->stored_size;
            *contents = (struct bytes){stream->contents.items, header->contents_size};
            return true;
        }
        if (status == CHUNK_NEWER)
            stream->newer_version = header->version;
        skip_to_next_magic(stream);
        if (status == CHUNK_TRUNCATED && stream->offset == stream->source->size)
            stream->cut_bytes = stream->offset - start;
        else
            stream->damaged_bytes += stream->offset - start;
    }
    return false;
}

void chunk_stream_free(struct chunk_stream *stream)
{
    array_free(&stream->window);
    array_free(&stream->contents);
}
