#include "signal/language/python_layout.h"

#include <stddef.h>

/* clang-format off */
static const struct python_layout layouts[] = {
    {.minor = 9,
     .runtime_interpreters = 32, .interpreter_threads = 8,
     .thread_id = 176, .thread_frame = 24,
     .frame_previous = 24, .frame_code = 32, .frame_instruction = 104, .frame_locals = 360,
     .code_name = 112, .code_file = 104, .code_first_line = 40, .code_lines = 120,
     .ascii_data = 48, .string_data = 72, .type_shared_keys = 864, .keys_count = 32,
     .keys_indices = 40},
    {.minor = 10,
     .runtime_interpreters = 32, .interpreter_threads = 8,
     .thread_id = 176, .thread_frame = 24,
     .frame_previous = 24, .frame_code = 32, .frame_instruction = 96, .frame_locals = 352,
     .code_name = 112, .code_file = 104, .code_first_line = 40, .code_lines = 120,
     .ascii_data = 48, .string_data = 72, .type_shared_keys = 872, .keys_count = 32,
     .keys_indices = 40},
    {.minor = 11,
     .runtime_interpreters = 40, .interpreter_threads = 16,
     .thread_id = 152, .thread_frame = 56, .cframe_frame = 8, .cframe_previous = 16,
     .frame_previous = 48, .frame_code = 32, .frame_instruction = 56, .frame_is_entry = 68,
     .frame_owner = 69, .frame_locals = 72,
     .code_name = 128, .code_file = 112, .code_first_line = 72, .code_lines = 136,
     .code_first_traceable = 168, .code_instructions = 184,
     .ascii_data = 48, .string_data = 72, .type_shared_keys = 872, .keys_count = 24,
     .keys_indices = 32},
    {.minor = 12,
     .runtime_interpreters = 40, .interpreter_threads = 72,
     .thread_id = 136, .thread_frame = 56, .cframe_previous = 8,
     .frame_previous = 8, .frame_instruction = 56, .frame_owner = 70, .frame_locals = 72,
     .code_name = 128, .code_file = 112, .code_first_line = 68, .code_lines = 136,
     .code_first_traceable = 176, .code_instructions = 192,
     .ascii_data = 40, .string_data = 56, .type_shared_keys = 880, .keys_count = 24,
     .keys_indices = 32},
    {.minor = 13,
     .runtime_interpreters = 632, .interpreter_next = 7264, .interpreter_threads = 7344,
     .thread_id = 152, .thread_frame = 72,
     .frame_previous = 8, .frame_instruction = 56, .frame_owner = 70, .frame_locals = 72,
     .code_name = 128, .code_file = 112, .code_first_line = 68, .code_lines = 136,
     .code_first_traceable = 184, .code_instructions = 200,
     .ascii_data = 40, .string_data = 56, .type_shared_keys = 880, .keys_count = 24,
     .keys_indices = 32, .values_items = 8},
    {.minor = 14,
     .runtime_interpreters = 808, .interpreter_next = 7272, .interpreter_threads = 7344,
     .thread_id = 152, .thread_frame = 72,
     .frame_previous = 8, .frame_instruction = 56, .frame_owner = 74, .frame_locals = 80,
     .code_name = 128, .code_file = 112, .code_first_line = 68, .code_lines = 136,
     .code_first_traceable = 192, .code_instructions = 208,
     .ascii_data = 40, .string_data = 56, .type_shared_keys = 880, .keys_count = 24,
     .keys_indices = 32, .values_items = 8},
    {.minor = 15,
     .runtime_interpreters = 936, .interpreter_next = 7264, .interpreter_threads = 7336,
     .thread_id = 176, .thread_frame = 72,
     .frame_previous = 8, .frame_instruction = 56, .frame_owner = 74, .frame_locals = 80,
     .code_name = 128, .code_file = 112, .code_first_line = 68, .code_lines = 136,
     .code_first_traceable = 192, .code_instructions = 208,
     .ascii_data = 40, .string_data = 56, .type_shared_keys = 888, .keys_count = 24,
     .keys_indices = 32, .values_items = 8},
};
/* clang-format on */

const struct python_layout *python_layout_of(unsigned minor)
{
    const size_t index = minor - layouts[0].minor;

    return index < sizeof layouts / sizeof *layouts ? &layouts[index] : NULL;
}
