#include "hotspot/metadata.h"

#include "hotspot/text.h"

bool metadata_open(struct metadata *metadata, const struct hotspot *vm)
{
    const uintptr_t file_index = hotspot_field(vm, "ConstantPool", "_source_file_name_index");

    *metadata = (struct metadata){
        .vm = vm,
        .at.const_method = hotspot_field(vm, "Method", "_constMethod"),
        .at.pool = hotspot_field(vm, "ConstMethod", "_constants"),
        .at.flags = hotspot_either(hotspot_field(vm, "ConstMethod", "_flags"),
                                   hotspot_field(vm, "ConstMethod", "_flags._flags")),
        .at.code_size = hotspot_field(vm, "ConstMethod", "_code_size"),
        .at.name_index = hotspot_field(vm, "ConstMethod", "_name_index"),
        .at.to_code = hotspot_size(vm, "ConstMethod"),
        .at.holder = hotspot_field(vm, "ConstantPool", "_pool_holder"),
        .at.to_entries = hotspot_size(vm, "ConstantPool"),
        .at.class_name = hotspot_field(vm, "Klass", "_name"),
        .at.file_index = hotspot_either(
            file_index, hotspot_field(vm, "InstanceKlass", "_source_file_name_index")),
        .at.length = hotspot_field(vm, "Symbol", "_length"),
        .at.body = hotspot_field(vm, "Symbol", "_body"),
        .file_is_in_pool = file_index != VM_LACKS,
    };
    return !hotspot_lacks_any(&metadata->at, sizeof metadata->at);
}

uintptr_t metadata_class_of(const struct metadata *metadata, uintptr_t method)
{
    return hotspot_word(hotspot_word(method + metadata->at.pool) + metadata->at.holder);
}

struct bytes metadata_symbol(const struct metadata *metadata, uintptr_t symbol,
                             char room[static METHOD_NAME_BYTES])
{
    const size_t length = HOTSPOT_READ(uint16_t, symbol + metadata->at.length);
    const size_t size = length < METHOD_NAME_BYTES ? length : METHOD_NAME_BYTES;

    hotspot_copy(symbol + metadata->at.body, room, size);
    return (struct bytes){room, size};
}

struct bytes metadata_class_name(const struct metadata *metadata, uintptr_t class,
                                 char room[static METHOD_NAME_BYTES])
{
    return metadata_symbol(metadata, hotspot_word(class + metadata->at.class_name), room);
}

uintptr_t metadata_pool_entry(const struct metadata *metadata, uintptr_t pool, size_t index)
{
    return hotspot_word(pool + metadata->at.to_entries + index * sizeof(uintptr_t));
}

/* The sign is in the lowest bit. */
static int32_t take_signed(const struct metadata *metadata, uintptr_t *next)
{
    const uint32_t number = hotspot_take_packed(metadata->vm, next);

    return (int32_t)(number >> 1 ^ -(number & 1));
}

/* The table follows the bytecode. Each entry steps the index and the line, mostly in one byte. */
int64_t metadata_line(const struct metadata *metadata, uintptr_t method, int32_t bytecode_index)
{
    enum { HAS_LINES = 1, ESCAPE = 0xff };
    uintptr_t next =
        method + metadata->at.to_code + HOTSPOT_READ(uint16_t, method + metadata->at.code_size);
    int64_t start = 0, line = 0, best_start = 0, best = 0;
    uint8_t step;

    if (!(HOTSPOT_READ(uint16_t, method + metadata->at.flags) & HAS_LINES))
        return 0;
    for (unsigned i = 0; i < UINT16_MAX && (step = HOTSPOT_READ(uint8_t, next++)) != 0; i++) {
        start += step == ESCAPE ? take_signed(metadata, &next) : step >> 3;
        line += step == ESCAPE ? take_signed(metadata, &next) : step & 7;
        if (start <= (bytecode_index < 0 ? 0 : bytecode_index) && start >= best_start) {
            best_start = start;
            best = line;
        }
    }
    return best;
}

/* A class that the JVM makes, such as a lambda's, has numbers in its name that differ from run to
 * run: "Main$$Lambda$1" in JDK 8, "Main$$Lambda$14+0x7f3a" in 17, and no count from 21. */
static struct bytes without_changing_numbers(struct bytes class)
{
    const char *const text = class.data;

    for (size_t i = 0; i + 1 < class.size; i++) {
        const size_t lambda = strlen("$$Lambda");
        const bool is_count =
            text[i] == '$' && i >= lambda && memcmp(&text[i - lambda], "$$Lambda", lambda) == 0;
        if ((is_count || text[i] == '+') && text[i + 1] >= '0' && text[i + 1] <= '9')
            return (struct bytes){text, i};
    }
    return class;
}

/* Returns false if there is none. */
static bool add_pool_text(const struct metadata *metadata, uintptr_t pool, size_t index,
                          struct sink *sink)
{
    char room[METHOD_NAME_BYTES];
    const struct bytes text =
        metadata_symbol(metadata, metadata_pool_entry(metadata, pool, index), room);

    java_text_add(sink, text);
    return text.size > 0;
}

struct method_record metadata_describe(const struct metadata *metadata, uintptr_t method,
                                       const char *jar, struct method_text *room)
{
    const uintptr_t pool = hotspot_word(method + metadata->at.pool);
    const uintptr_t holder = metadata_class_of(metadata, method);
    const size_t file_index = HOTSPOT_READ(uint16_t, (metadata->file_is_in_pool ? pool : holder) +
                                                         metadata->at.file_index);
    char class_room[METHOD_NAME_BYTES];
    const struct bytes class =
        without_changing_numbers(metadata_class_name(metadata, holder, class_room));
    struct sink name = sink_over(room->name, sizeof room->name);
    struct sink file = sink_over(room->file, sizeof room->file);
    size_t package_size = 0;

    java_text_add(&name, class);
    for (size_t i = 0; i < name.size; i++) {
        if (room->name[i] == '/')
            room->name[i] = '.';
    }
    for (size_t i = 0; i < class.size; i++)
        package_size = class_room[i] == '/' ? i + 1 : package_size;
    sink_byte(&name, '.');
    if (class.size == 0 ||
        !add_pool_text(metadata, pool, HOTSPOT_READ(uint16_t, method + metadata->at.name_index),
                       &name))
        return (struct method_record){0};
    if (jar) {
        sink_bytes(&file, bytes_of_text(jar));
        sink_bytes(&file, bytes_of_text("!/"));
    }
    if (file_index) {
        java_text_add(&file, (struct bytes){class.data, package_size});
        add_pool_text(metadata, pool, file_index, &file);
    }
    return (struct method_record){
        .name = sink_contents(&name), .file = sink_contents(&file), .language = LANGUAGE_JVM};
}
