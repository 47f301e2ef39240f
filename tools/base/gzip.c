#include "base/gzip.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <zlib.h>

#include "base/message.h"

enum { BLOCK_BYTES = 32 << 10, GZIP_WINDOW_BITS = MAX_WBITS + 16, USUAL_MEMORY_LEVEL = 8 };
enum { FIRST_MAGIC_BYTE = 0x1f, SECOND_MAGIC_BYTE = 0x8b };

bool gzip_recognises(FILE *file)
{
    rewind(file);
    const int first = getc(file), second = getc(file);
    rewind(file);
    return first == FIRST_MAGIC_BYTE && second == SECOND_MAGIC_BYTE;
}

struct inflater {
    z_stream stream;
    Bytef stored[BLOCK_BYTES], plain[BLOCK_BYTES];
};

static bool inflate_into(FILE *out, struct inflater *inflater, FILE *file, const char *name,
                         size_t limit)
{
    z_stream *stream = &inflater->stream;
    int status = Z_OK;

    for (size_t size = 0; size <= limit; size += BLOCK_BYTES - stream->avail_out) {
        if (stream->avail_in == 0) {
            stream->next_in = inflater->stored;
            stream->avail_in = (uInt)fread(inflater->stored, 1, BLOCK_BYTES, file);
        }
        if (status == Z_STREAM_END) {
            /* Another member may follow. Anything else is padding, which gzip(1) ignores too. */
            if (stream->avail_in == 0 || *stream->next_in != FIRST_MAGIC_BYTE)
                return true;
            inflateReset(stream);
        }
        stream->next_out = inflater->plain;
        stream->avail_out = BLOCK_BYTES;
        status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_BUF_ERROR)
            return complain("%s is truncated: its gzip stream does not end", name);
        if (status != Z_OK && status != Z_STREAM_END)
            return complain("%s is damaged: %s", name, stream->msg ? stream->msg : zError(status));
        fwrite(inflater->plain, 1, BLOCK_BYTES - stream->avail_out, out);
    }
    return complain("%s inflates to more than the limit of %zu bytes", name, limit);
}

FILE *gzip_inflate(FILE *file, const char *name, size_t limit)
{
    FILE *out = fdopen(memfd_create("inflated", MFD_CLOEXEC), "w+b");
    struct inflater inflater = {0};
    const bool is_ready = out && inflateInit2(&inflater.stream, GZIP_WINDOW_BITS) == Z_OK;
    bool ok = !is_ready || inflate_into(out, &inflater, file, name, limit);

    if (!is_ready || fflush(out) != 0 || ferror(out))
        ok = complain("cannot inflate %s: %s", name, strerror(errno));
    inflateEnd(&inflater.stream);
    if (out && !ok)
        fclose(out);
    return ok ? out : NULL;
}

bool gzip_write(FILE *out, struct bytes contents)
{
    struct cursor plain = cursor_over(contents);
    Bytef stored[BLOCK_BYTES];
    z_stream stream = {0};
    int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
                              USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY);

    while (status == Z_OK) {
        if (stream.avail_in == 0) {
            stream.avail_in = (uInt)MIN(plain.left, BLOCK_BYTES);
            stream.next_in = (Bytef *)cursor_take(&plain, stream.avail_in).data;
        }
        stream.next_out = stored;
        stream.avail_out = sizeof stored;
        status = deflate(&stream, plain.left > 0 ? Z_NO_FLUSH : Z_FINISH);
        fwrite(stored, 1, sizeof stored - stream.avail_out, out);
    }
    deflateEnd(&stream);
    return status == Z_STREAM_END || complain("cannot compress the output: %s", zError(status));
}
