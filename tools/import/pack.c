#include "import/pack.h"

#include <string.h>
#include <zlib.h>

#include "base/gzip.h"
#include "base/message.h"
#include "base/pack_schema.h"

bool pack_recognises(struct bytes head)
{
    return head.size >= PACK_MAGIC_BYTES && memcmp(head.data, PACK_MAGIC, PACK_MAGIC_BYTES) == 0;
}

static bool read_names(struct bytes stored, const char *path, struct packed_symbols *names)
{
    FILE *file = fmemopen((void *)stored.data, stored.size, "rb");
    FILE *plain = file ? gzip_inflate(file, path, MAX_INFLATED_BYTES) : NULL;

    if (!file)
        return complain("cannot read the symbols in %s", path);
    fclose(file);
    if (!plain)
        return false;
    const size_t size = (size_t)ftello(plain);
    void *message = allocate(size + 1, 1);
    rewind(plain);
    const bool ok =
        pack_read_symbols((struct bytes){message, fread(message, 1, size, plain)}, names);
    free(message);
    fclose(plain);
    return ok || complain("%s is a damaged pack: its symbols are malformed", path);
}

bool pack_open(struct bytes pack, const char *path, pack_member_array *members,
               struct packed_symbols *names)
{
    struct cursor cursor = cursor_over(pack);
    uint64_t kind = 0;

    /* The names come last, so one that is cut between two parts is noticed too. */
    while (cursor.left > 0 || kind != PACK_NAMES) {
        const uint8_t *start = cursor.at;
        const bool has_magic = pack_recognises(cursor_take(&cursor, PACK_MAGIC_BYTES));
        const uint64_t version = cursor_varint(&cursor);
        if (has_magic && version > PACK_VERSION)
            return complain("%s is a pack of version %ju, and this sampler reads up to version %d; "
                            "use a newer one",
                            path, (uintmax_t)version, PACK_VERSION);
        kind = cursor_varint(&cursor);
        const struct bytes name = cursor_sized(&cursor), contents = cursor_sized(&cursor);
        const uLong checksum = crc32_z(0, start, (size_t)(cursor.at - start));

        if (cursor_fixed(&cursor, sizeof(uint32_t)) != checksum || cursor.failed || !has_magic)
            return complain("%s is %s; copy it or pack it again", path,
                            cursor.failed ? "a pack that is truncated or damaged"
                                          : "a damaged pack: a checksum is wrong");
        if (kind == PACK_PROFILE && contents.size > 0)
            array_push(members, (struct pack_member){name, contents});
        if (kind == PACK_NAMES && !read_names(contents, path, names))
            return false;
    }
    return members->count > 0 || complain("%s is a pack with no profile in it", path);
}
