/* The wire format of protocol buffers: a message is a run of numbered fields, in any order. */
#ifndef BASE_PROTOBUF_H
#define BASE_PROTOBUF_H

#include "base/memory.h"
#include "format/cursor.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

struct field {
    uint64_t number;
    enum wire_type type;
    uint64_t value;     /* 0 for WIRE_BYTES */
    struct bytes bytes; /* a text, a message, or packed varints; a varint is a pack of one */
};

/* Takes one field. Returns false at the end, and if the message is malformed or cut short, which
 * also sets `failed`. */
bool protobuf_next(struct cursor *message, struct field *field);

/* Stores each number in `values`, at the number of its field, if that is below `count`. Returns
 * false if the message is malformed. */
bool protobuf_read_numbers(struct bytes message, uint64_t *values, size_t count);

/* A message that is being written. The owner frees it with array_free. */
typedef ARRAY(uint8_t) protobuf;

/* A bare varint, for a packed field. */
void protobuf_pack(protobuf *pack, uint64_t value);

/* Writes nothing for 0, which is what a missing field means. */
void protobuf_put_number(protobuf *message, unsigned number, uint64_t value);
void protobuf_put_bytes(protobuf *message, unsigned number, struct bytes bytes);

/* Moves an inner message or a pack into a field, and leaves it empty for the next. */
void protobuf_put_inner(protobuf *message, unsigned number, protobuf *inner);

/* The counterpart of protobuf_read_numbers, for an inner message of nothing but numbers. */
void protobuf_put_numbers(protobuf *message, unsigned number, const uint64_t *values, size_t count);

#endif
