#include "signal/state/methods.h"

#include "format/sink.h"
#include "signal/base/footprint.h"
#include "signal/base/intern.h"
#include "signal/state/notes.h"

enum { MAX_TABLES = 64, IDS_PER_TABLE = INTERN_MAX_ENTRIES + 1, CACHE_SLOTS = 8192 };

struct method {
    uint32_t first_line;
    uint16_t name_size;
    uint16_t file_size;
    uint8_t language;
    uint8_t text[METHOD_NAME_BYTES + METHOD_FILE_BYTES]; /* stored only as far as it is used */
};

struct slot {
    _Atomic uint64_t value;
    _Atomic uint64_t check; /* the key XOR the value, so that halves of two writes match no key */
};

/* Each is mapped when it is first needed. */
static void *_Atomic tables[MAX_TABLES], *_Atomic cache;

static uint32_t id_of(struct bytes method)
{
    const uint64_t fingerprint = intern_hash(method.size, method);
    const struct bytes key = {&fingerprint, sizeof fingerprint};

    for (uint32_t i = 0; i < MAX_TABLES; i++) {
        struct intern_table *table = footprint_take_once(&tables[i], sizeof *table);
        if (!table)
            break;
        uint32_t id = intern_find(table, key);
        if (!id && (i + 1 == MAX_TABLES || !tables[i + 1]))
            id = intern_add(table, key, method);
        if (id)
            return i * IDS_PER_TABLE + id;
    }
    note_raise(NOTE_TOO_MANY_METHODS);
    return 0;
}

static uint16_t add_at_most(struct sink *text, struct bytes more, size_t limit)
{
    more.size = more.size < limit ? more.size : limit;
    sink_bytes(text, more);
    return (uint16_t)more.size;
}

uint64_t methods_frame(const struct method_record *method, int64_t line)
{
    struct method kept; /* too large to clear */
    struct sink text = sink_over(kept.text, sizeof kept.text);

    kept.first_line = (uint32_t)method->line;
    kept.language = (uint8_t)method->language;
    kept.name_size = add_at_most(&text, method->name, METHOD_NAME_BYTES);
    kept.file_size = add_at_most(&text, method->file, METHOD_FILE_BYTES);
    const uint64_t id = id_of((struct bytes){&kept, offsetof(struct method, text) + text.size});
    return frame_at(MODULE_MANAGED,
                    id << FRAME_LINE_BITS | (line > 0 && line <= UINT16_MAX ? (uint64_t)line : 0));
}

struct method_record methods_describe(uint32_t id)
{
    if (id == 0)
        return (struct method_record){0};
    const struct method *method = intern_value(tables[id / IDS_PER_TABLE], id % IDS_PER_TABLE);
    return (struct method_record){
        .id = id,
        .name = {method->text, method->name_size},
        .file = {method->text + method->name_size, method->file_size},
        .language = method->language,
        .line = method->first_line,
    };
}

uint64_t methods_cache_get(uint64_t key)
{
    const struct slot *slots = cache;
    const uint64_t value = slots ? slots[key % CACHE_SLOTS].value : 0;

    return value && (slots[key % CACHE_SLOTS].check ^ value) == key ? value : 0;
}

void methods_cache_put(uint64_t key, uint64_t value)
{
    struct slot *slots = footprint_take_once(&cache, CACHE_SLOTS * sizeof *slots);

    if (slots) {
        slots[key % CACHE_SLOTS].value = value;
        slots[key % CACHE_SLOTS].check = key ^ value;
    }
}
