#include "import/foreign/pprof_file.h"

#include <errno.h>
#include <string.h>

#include "base/message.h"

/* Of each kind. Two bytes make an entry, so the file's size alone would not bound the memory. */
enum { MAX_ENTRIES = 1 << 22 };

static bool has_right_type(const struct field *field)
{
    if (field->number == PPROF_COMMENT || field->number >= PPROF_FIELDS)
        return field->type == WIRE_VARINT || field->type == WIRE_BYTES;
    const bool is_message = field->number <= PPROF_STRING || field->number == PPROF_PERIOD_TYPE;
    return field->number > 0 && field->type == (is_message ? WIRE_BYTES : WIRE_VARINT);
}

/* The format has no magic. Text can pass for a few fields, but has no bytes as low as pprof's. */
bool pprof_file_recognises(struct bytes head)
{
    struct cursor cursor = cursor_over(head);
    size_t whole_bytes = 0, fields = 0;

    for (struct field field; protobuf_next(&cursor, &field); fields++) {
        if (!has_right_type(&field))
            return false;
        whole_bytes = head.size - cursor.left;
    }
    for (size_t i = 0; fields > 1 && i < whole_bytes; i++) {
        const uint8_t byte = ((const uint8_t *)head.data)[i];
        if (byte > 0 && byte < '\t')
            return true;
    }
    return false;
}

void pprof_damaged(struct pprof_file *file, const char *flaw)
{
    if (!file->has_failed)
        complain("%s is a damaged pprof file: %s", file->name, flaw);
    file->has_failed = true;
}

void pprof_past_limit(struct pprof_file *file, int limit, const char *things)
{
    if (!file->has_failed)
        complain("%s passes the limit of %d %s", file->name, limit, things);
    file->has_failed = true;
}

const char *pprof_text(struct pprof_file *file, uint64_t index)
{
    if (index < file->texts.count)
        return file->texts.items[index];
    pprof_damaged(file, "it refers to a string that it does not have");
    return profile_text(file->profile, "");
}

/* Most writers number them from 1. An entry whose id gives its place is not hashed. */
struct pprof_entry *pprof_entry_find(pprof_entries *entries, uint64_t id)
{
    if (id - 1 < entries->count && entries->items[id - 1].id == id)
        return &entries->items[id - 1];

    const struct pprof_entry wanted = {.id = id};
    const uint32_t index = table_find(entries, &wanted, id);
    return index == NOT_FOUND ? NULL : &entries->items[index];
}

struct pprof_entry *pprof_entry(struct pprof_file *file, pprof_entries *entries, uint64_t id)
{
    struct pprof_entry *entry = pprof_entry_find(entries, id);

    if (entry)
        return entry;
    pprof_damaged(file, entries == &file->locations
                            ? "a sample refers to a location that it does not have"
                            : "a location refers to a function that it does not have");
    return NULL;
}

void pprof_numbers(struct pprof_file *file, struct bytes message, uint64_t *values, size_t count)
{
    if (!protobuf_read_numbers(message, values, count))
        pprof_damaged(file, "one of its messages is malformed");
}

static void add_entry(struct pprof_file *file, pprof_entries *entries, struct bytes message)
{
    uint64_t fields[PPROF_ID + 1] = {0};

    pprof_numbers(file, message, fields, LENGTH(fields));
    const struct pprof_entry entry = {.id = fields[PPROF_ID], .message = message};
    if (pprof_entry_find(entries, entry.id))
        pprof_damaged(file, "it uses an id twice");
    else if (entry.id == entries->count + 1)
        array_push(entries, entry);
    else
        table_intern(entries, &entry, id);
}

static void add_field(struct pprof_file *file, const struct field *field)
{
    switch (field->number) {
    case PPROF_SAMPLE_TYPE:
        array_push(&file->sample_types, field->bytes);
        break;
    case PPROF_MAPPING:
        add_entry(file, &file->mappings, field->bytes);
        break;
    case PPROF_LOCATION:
        add_entry(file, &file->locations, field->bytes);
        break;
    case PPROF_FUNCTION:
        add_entry(file, &file->functions, field->bytes);
        break;
    case PPROF_STRING:
        if (field->bytes.size > MAX_NAME_BYTES)
            pprof_past_limit(file, MAX_NAME_BYTES, "bytes in a name");
        else
            array_push(&file->texts, profile_bytes(file->profile, field->bytes));
        break;
    case PPROF_PERIOD_TYPE:
        file->period_type = field->bytes;
        break;
    case PPROF_COMMENT:
        array_push(&file->comments, field->bytes);
        break;
    default:
        file->numbers[field->number] = field->value;
    }
}

bool pprof_file_read(struct pprof_file *file, const struct source *source)
{
    if (source->size > MAX_INFLATED_BYTES) {
        pprof_past_limit(file, MAX_INFLATED_BYTES, "bytes in a pprof file");
        return false;
    }
    void *contents = allocate(source->size, 1);
    file->contents = (struct bytes){contents, fread(contents, 1, source->size, source->file)};
    if (ferror(source->file))
        return complain("cannot read %s: %s", file->name, strerror(errno));

    struct cursor cursor = cursor_over(file->contents);
    size_t counts[PPROF_FIELDS] = {0};
    for (struct field field; !file->has_failed && protobuf_next(&cursor, &field);) {
        if (field.number >= PPROF_FIELDS || field.number == PPROF_SAMPLE)
            continue;
        if (!has_right_type(&field))
            cursor_fail(&cursor);
        else if (++counts[field.number] > MAX_ENTRIES)
            pprof_past_limit(file, MAX_ENTRIES, "strings, functions or locations");
        else
            add_field(file, &field);
    }
    if (cursor.failed)
        pprof_damaged(file, "it is truncated or malformed");
    if (file->sample_types.count == 0)
        pprof_damaged(file, "it does not say what it counts");
    return !file->has_failed;
}

void pprof_file_free(struct pprof_file *file)
{
    free((void *)file->contents.data);
    array_free(&file->sample_types);
    array_free(&file->comments);
    array_free(&file->texts);
    table_free(&file->mappings);
    table_free(&file->locations);
    table_free(&file->functions);
}
