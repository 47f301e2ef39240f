#include "attach/java/objects.h"

#include <sys/param.h>

#include "attach/java/machine.h"
#include "hotspot/text.h"

enum { MOST_CLASSES = 1 << 20, MOST_FIELDS = 256, MOST_CHARACTERS = 1024 };

static bool is_on(const struct hotspot *vm, const char *option)
{
    return HOTSPOT_READ(uint8_t, hotspot_flag(vm, option).address) != 0;
}

static uintptr_t reference_setting(const struct hotspot *vm, const char *name, const char *old_name)
{
    return hotspot_either(hotspot_field(vm, "CompressedOops", name),
                          hotspot_either(hotspot_field(vm, "CompressedOops", old_name),
                                         hotspot_field(vm, "Universe", old_name)));
}

bool java_heap_open(struct java_heap *heap, const struct metadata *metadata)
{
    const struct hotspot *vm = metadata->vm;

    *heap = (struct java_heap){
        .metadata = metadata,
        .at.object_class = hotspot_either(
            hotspot_field(vm, "vmClasses",
                          "_klasses[static_cast<int>(vmClassID::Object_klass_knum)]"),
            hotspot_field(vm, "SystemDictionary",
                          "_well_known_klasses[SystemDictionary::Object_klass_knum]")),
        .at.super = hotspot_field(vm, "Klass", "_super"),
        .at.subclass = hotspot_field(vm, "Klass", "_subklass"),
        .at.sibling = hotspot_field(vm, "Klass", "_next_sibling"),
        .at.fields = hotspot_either(hotspot_field(vm, "InstanceKlass", "_fieldinfo_stream"),
                                    hotspot_field(vm, "InstanceKlass", "_fields")),
        .at.pool = hotspot_field(vm, "InstanceKlass", "_constants"),
        .at.mirror = hotspot_field(vm, "Klass", "_java_mirror"),
        .at.builtin_symbols = hotspot_either(hotspot_field(vm, "Symbol", "_vm_symbols[0]"),
                                             hotspot_field(vm, "vmSymbols", "_symbols[0]")),
        .at.base = reference_setting(vm, "_base", "_narrow_oop._base"),
        .at.shift = reference_setting(vm, "_shift", "_narrow_oop._shift"),
        .is_compressed = is_on(vm, "UseCompressedOops"),
        .is_colored = is_on(vm, "UseZGC") && (vm->version >= 24 || is_on(vm, "ZGenerational")),
        .has_handle_to_mirror = hotspot_field_is(vm, "Klass", "_java_mirror", "OopHandle"),
        .header_bytes = is_on(vm, "UseCompactObjectHeaders")      ? 8
                        : is_on(vm, "UseCompressedClassPointers") ? 12
                                                                  : 16,
    };
    return !hotspot_lacks_any(&heap->at, sizeof heap->at);
}

size_t java_heap_visit_classes(const struct java_heap *heap,
                               void (*visit)(void *context, uintptr_t class, struct bytes name),
                               void *context)
{
    char room[METHOD_NAME_BYTES];
    size_t count = 0;

    for (uintptr_t class = hotspot_word(heap->at.object_class); class && count < MOST_CLASSES;
         count++) {
        uintptr_t next = hotspot_word(class + heap->at.subclass);
        visit(context, class, metadata_class_name(heap->metadata, class, room));
        for (; !next && class && count < MOST_CLASSES; class = hotspot_word(class + heap->at.super))
            count += !(next = hotspot_word(class + heap->at.sibling));
        class = next;
    }
    return count;
}

struct field {
    uint32_t name_index, offset;
    bool is_injected; /* by the JVM, so its name is not in the class's constant pool */
};

/* Up to JDK 20, a field is six short words. */
static struct field take_old_field(uintptr_t *next)
{
    enum { INJECTED = 0x400, TAG_BITS = 2 };
    struct {
        uint16_t access, name, signature, value;
        uint32_t tagged_offset;
    } field;

    hotspot_copy(*next, &field, sizeof field);
    *next += sizeof field;
    return (struct field){field.name, field.tagged_offset >> TAG_BITS, field.access & INJECTED};
}

/* The name, signature, offset, access and flags; and a number more for each of three flags. */
static struct field take_field(const struct hotspot *vm, uintptr_t *next)
{
    enum { INJECTED = 2, HAS_MORE = 1 | 4 | 16 };
    uint32_t numbers[5];

    for (size_t i = 0; i < 5; i++)
        numbers[i] = hotspot_take_packed(vm, next);
    for (int i = __builtin_popcount(numbers[4] & HAS_MORE); i > 0; i--)
        hotspot_take_packed(vm, next);
    return (struct field){numbers[0], numbers[2], numbers[4] & INJECTED};
}

uintptr_t java_field(const struct java_heap *heap, uintptr_t class, const char *name)
{
    enum { OLD_FIELD_WORDS = 6 };
    const struct hotspot *vm = heap->metadata->vm;
    const uintptr_t array = hotspot_word(class + heap->at.fields);
    const uintptr_t pool = hotspot_word(class + heap->at.pool);
    uintptr_t next = array + sizeof(uint32_t);
    uint32_t count = HOTSPOT_READ(uint32_t, array) / OLD_FIELD_WORDS;
    char room[METHOD_NAME_BYTES];

    if (vm->version >= 21) {
        count = hotspot_take_packed(vm, &next);
        count += hotspot_take_packed(vm, &next);
    }
    for (uint32_t i = 0; i < count && i < MOST_FIELDS; i++) {
        const struct field field =
            vm->version >= 21 ? take_field(vm, &next) : take_old_field(&next);
        const uintptr_t symbol =
            field.is_injected
                ? hotspot_word(heap->at.builtin_symbols + field.name_index * sizeof(uintptr_t))
                : metadata_pool_entry(heap->metadata, pool, field.name_index);
        const struct bytes its_name = metadata_symbol(heap->metadata, symbol, room);
        if (bytes_spell(its_name, name))
            return field.offset;
    }
    return 0;
}

void java_heap_learn_strings(struct java_heap *heap, uintptr_t string_class)
{
    heap->string_value = java_field(heap, string_class, "value");
    heap->string_coder = java_field(heap, string_class, "coder");
}

static uintptr_t whole_reference_at(const struct java_heap *heap, uintptr_t address)
{
    const uintptr_t reference = hotspot_word(address);

    return heap->is_colored ? reference >> zgc_color_bits(reference) : reference;
}

uintptr_t java_follow(const struct java_heap *heap, uintptr_t object, uintptr_t field)
{
    if (!object || !field)
        return 0;
    if (!heap->is_compressed)
        return whole_reference_at(heap, object + field);
    const uintptr_t narrow = HOTSPOT_READ(uint32_t, object + field);
    return narrow ? hotspot_word(heap->at.base) +
                        (narrow << HOTSPOT_READ(unsigned, heap->at.shift) % 32)
                  : 0;
}

uintptr_t java_root(const struct java_heap *heap, uintptr_t address, bool is_handle)
{
    return whole_reference_at(heap, is_handle ? hotspot_word(address) : address);
}

uintptr_t java_class_object(const struct java_heap *heap, uintptr_t class)
{
    return java_root(heap, class + heap->at.mirror, heap->has_handle_to_mirror);
}

static void add_character(struct sink *sink, unsigned code)
{
    const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : 2;

    sink_byte(sink, (uint8_t)((more == 2 ? 0xe0 : more == 1 ? 0xc0 : 0) | code >> 6 * more));
    for (int i = more - 1; i >= 0; i--)
        sink_byte(sink, (uint8_t)(0x80 | (code >> 6 * i & 0x3f)));
}

/* In JDK 8 the array has UTF-16. Later it has Latin-1, unless the coder says otherwise. */
void java_string(const struct java_heap *heap, uintptr_t string, char *text, size_t room)
{
    const uintptr_t array = java_follow(heap, string, heap->string_value);
    const size_t width =
        !heap->string_coder || HOTSPOT_READ(uint8_t, string + heap->string_coder) ? 2 : 1;
    const size_t length = HOTSPOT_READ(uint32_t, array + heap->header_bytes);
    const size_t count =
        array ? MIN(length / (heap->string_coder ? width : 1), MOST_CHARACTERS) : 0;
    const uintptr_t to_data = heap->header_bytes + sizeof(uint32_t);
    const uintptr_t data =
        array + (heap->metadata->vm->version < 23 ? roundup(to_data, sizeof(uintptr_t)) : to_data);
    char modified_room[3 * MOST_CHARACTERS];
    struct sink modified = sink_over(modified_room, sizeof modified_room);
    struct sink plain = sink_over(text, room - 1);

    for (size_t i = 0; i < count; i++)
        add_character(&modified, (unsigned)hotspot_number(data + i * width, width));
    java_text_add(&plain, sink_contents(&modified));
    text[plain.size] = '\0';
}
