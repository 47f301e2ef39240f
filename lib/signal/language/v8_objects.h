/* One process's V8, and the objects on its heap. A value is a word: an object's address plus one,
 * or a small integer in the upper half. Signal-safe. */
#ifndef LANGUAGE_V8_OBJECTS_H
#define LANGUAGE_V8_OBJECTS_H

#include "signal/language/reader.h"

/* What differs between versions, as V8 itself exports it for debuggers. */
struct v8 {
    uint32_t first_non_string, function_type, shared_type, scope_type, script_type;
    uint32_t function_shared, shared_scope, shared_script, script_name, script_line_ends;
    uint32_t scope_first_variable; /* in words, after the map */
    uint32_t regexp_frame;         /* or 0 */
    uintptr_t locate_builtins;     /* v8::Isolate::GetEmbeddedCodeRange in its ELF file, or 0 */
};

static inline bool v8_is_object(uintptr_t value)
{
    return value % WORD_BYTES == 1;
}

static inline uintptr_t v8_field(struct reader *reader, uintptr_t object, uintptr_t offset)
{
    return v8_is_object(object) ? read_word(reader, object - 1 + offset) : 0;
}

/* The MODULE_MANAGED frame of a function that a script defines, or 0 for any other value.
 * Unless the reader has a file, call it under fault_guard. */
uint64_t v8_frame_of(struct reader *reader, uintptr_t function);

#endif
