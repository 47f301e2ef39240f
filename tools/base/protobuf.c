#include "base/protobuf.h"

#include "format/sink.h"

enum { TYPE_BITS = 3 };

bool protobuf_next(struct cursor *message, struct field *field)
{
    if (message->left == 0)
        return false;
    const uint64_t tag = cursor_varint(message);
    const uint8_t *start = message->at;

    *field = (struct field){tag >> TYPE_BITS, tag % (1 << TYPE_BITS), 0, {start, 0}};
    switch (field->type) {
    case WIRE_VARINT:
        field->value = cursor_varint(message);
        field->bytes.size = (size_t)(message->at - start);
        break;
    case WIRE_BYTES:
        field->bytes = cursor_sized(message);
        break;
    case WIRE_FIXED64:
        field->value = cursor_fixed(message, sizeof(uint64_t));
        break;
    case WIRE_FIXED32:
        field->value = cursor_fixed(message, sizeof(uint32_t));
        break;
    default:
        cursor_fail(message);
    }
    return !message->failed;
}

bool protobuf_read_numbers(struct bytes message, uint64_t *values, size_t count)
{
    struct cursor cursor = cursor_over(message);

    for (struct field field; protobuf_next(&cursor, &field);) {
        if (field.number < count)
            values[field.number] = field.value;
    }
    return !cursor.failed;
}

static struct sink room_at_end(protobuf *message, size_t size)
{
    array_reserve(message, message->count + size);
    return sink_over(message->items + message->count, size);
}

void protobuf_pack(protobuf *pack, uint64_t value)
{
    struct sink room = room_at_end(pack, VARINT_MAX_BYTES);

    sink_varint(&room, value);
    pack->count += room.size;
}

void protobuf_put_number(protobuf *message, unsigned number, uint64_t value)
{
    if (value == 0)
        return;
    protobuf_pack(message, number << TYPE_BITS | WIRE_VARINT);
    protobuf_pack(message, value);
}

void protobuf_put_bytes(protobuf *message, unsigned number, struct bytes bytes)
{
    protobuf_pack(message, number << TYPE_BITS | WIRE_BYTES);
    struct sink room = room_at_end(message, VARINT_MAX_BYTES + bytes.size);

    sink_sized(&room, bytes);
    message->count += room.size;
}

void protobuf_put_inner(protobuf *message, unsigned number, protobuf *inner)
{
    protobuf_put_bytes(message, number, (struct bytes){inner->items, inner->count});
    inner->count = 0;
}

void protobuf_put_numbers(protobuf *message, unsigned number, const uint64_t *values, size_t count)
{
    protobuf inner = {0};

    for (unsigned i = 0; i < count; i++)
        protobuf_put_number(&inner, i, values[i]);
    protobuf_put_inner(message, number, &inner);
    array_free(&inner);
}
