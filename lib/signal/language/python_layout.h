/* Where each version of CPython keeps what we read: byte offsets in a 64-bit release build with the
 * GIL, and 0 for what the version lacks. tests/programs/python/layout.c checks every one
 * against the version's own headers. */
#ifndef LANGUAGE_PYTHON_LAYOUT_H
#define LANGUAGE_PYTHON_LAYOUT_H

#include <stdint.h>

/* The same in every version. */
enum {
    OBJECT_REFERENCES = 0,
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16, /* of bytes and strings */
    BYTES_DATA = 32,
    STRING_STATE = 32,
    DICT_KEYS = 32,
    DICT_VALUES = 40,
    TYPE_NAME = 24,
    TYPE_BASIC_SIZE = 32,
    TYPE_FLAGS = 168,
    TYPE_DICT_OFFSET = 288,
    THREAD_NEXT = 8,

    TYPE_IS_STRING = 1 << 28,
    OWNER_GENERATOR = 1,
    OWNER_LOOP = 3, /* or more: the frame is on the C stack, and runs none of the program's code */

};

struct python_layout {
    uint16_t minor; /* 12 for 3.12 */
    uint16_t runtime_interpreters, interpreter_next, interpreter_threads;
    uint16_t thread_id;
    uint16_t thread_frame; /* in 3.11 and 3.12, it leads there through a _PyCFrame */
    uint16_t cframe_frame, cframe_previous;
    uint16_t frame_previous, frame_code, frame_instruction, frame_is_entry, frame_owner;
    uint16_t frame_locals;
    uint16_t code_name, code_file, code_first_line, code_lines;
    uint16_t code_first_traceable, code_instructions;
    uint16_t ascii_data, string_data;
    uint16_t type_shared_keys, keys_count, keys_indices, values_items;
};

/* NULL for a version of Python 3 that we do not know. */
const struct python_layout *python_layout_of(unsigned minor);

#endif
