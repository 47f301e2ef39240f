/* The envelope around records. A profile is a row of chunks and nothing else: each has the magic
 * and the version, so that any process can write the first one, and files can be concatenated. */
#ifndef FORMAT_CHUNK_H
#define FORMAT_CHUNK_H

#include <zlib.h>

#include "format/cursor.h"

#define CHUNK_MAGIC "\x89SAMPLER"

enum {
    FORMAT_VERSION = 1,
    CHUNK_MAGIC_BYTES = sizeof CHUNK_MAGIC - 1,
    CHUNK_HEADER_BYTES = 44,
    CHUNK_MAX_CONTENTS = 16 << 20,  /* what a reader accepts, stored or inflated */
    CHUNK_PACKER_BYTES = 112 << 10, /* deflate takes up to 106 KB, as chunk.c sets it */
};

/* The most that a chunk with `size` bytes of contents takes on disk. */
#define CHUNK_BOUND(size) (CHUNK_HEADER_BYTES + (size) + (size) / 7 + 64)

struct chunk_header {
    uint32_t version;
    uint32_t run;      /* shared by a process and its descendants */
    uint64_t image;    /* new with each fork, exec and sampler_start */
    uint32_t sequence; /* counts the image's chunks in this file, from 0 */
    uint32_t samples;  /* lets a file be counted without inflating it */
    uint32_t stored_size;
    uint32_t contents_size;
    uint32_t crc;
};

/* A compressor with memory of its own. One of zero bytes is ready for use, and must not move. */
struct chunk_packer {
    z_stream stream;
    size_t used;
    _Alignas(16) uint8_t arena[CHUNK_PACKER_BYTES];
};

/* Signal-safe. Makes a chunk in `out`, which holds CHUNK_BOUND(contents.size), and returns it, or
 * no bytes on failure. The version, the sizes and the CRC of `header` are not read. */
struct bytes chunk_pack(struct chunk_packer *packer, struct chunk_header header,
                        struct bytes contents, uint8_t *out);

enum chunk_status {
    CHUNK_COMPLETE,
    CHUNK_TRUNCATED, /* right so far, but the bytes end before the chunk does */
    CHUNK_NEWER,     /* its version is above FORMAT_VERSION */
    CHUNK_DAMAGED,   /* or not a chunk at all; the next magic may start a good one */
};

/* Signal-safe. Judges the header at the start of `bytes` without looking past it. */
enum chunk_status chunk_read_header(struct bytes bytes, struct chunk_header *header);

/* Checks the chunk at the start of `bytes`, whose header was whole, and inflates it into
 * `contents`, which holds header->contents_size bytes. */
enum chunk_status chunk_unpack(struct bytes bytes, const struct chunk_header *header,
                               uint8_t *contents);

#endif
