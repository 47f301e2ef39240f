/* The whole chunks of a file, one at a time, found past any damage. */
#ifndef IMPORT_CHUNK_STREAM_H
#define IMPORT_CHUNK_STREAM_H

#include "format/chunk.h"
#include "import/import.h"

/* Set `source` and leave the rest zero. */
struct chunk_stream {
    const struct source *source;
    uint64_t offset;
    uint64_t damaged_bytes; /* skipped so far */
    uint64_t cut_bytes;     /* of a last chunk that the file does not finish */
    uint32_t newer_version; /* of a chunk that was skipped for it, or 0 */
    int error;              /* the errno of a failed read, or 0 */
    uint64_t wasted_bytes;  /* checked in vain */
    uint64_t window_offset;
    ARRAY(uint8_t) window, contents;
};

/* The contents last until the next call. False at the end. */
bool chunk_stream_next(struct chunk_stream *stream, struct chunk_header *header,
                       struct bytes *contents);

void chunk_stream_free(struct chunk_stream *stream);

#endif
