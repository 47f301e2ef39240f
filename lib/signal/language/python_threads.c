#include "signal/language/python_threads.h"

#include "signal/language/python_interpreter.h"
#include "signal/language/python_stack.h"

enum { MAX_STEPS = 1 << 14, MAX_ATTRIBUTES = 1024 };

/* Where it was last found by a search. The observer's. */
THREAD_PART(uintptr_t, last_state);

static bool is_running_in(struct python_reader *reader, uintptr_t state,
                          const struct thread *thread)
{
    return python_word(reader, state + reader->layout->thread_id) == thread->id &&
           python_innermost_frame(reader, state);
}

static uintptr_t search(struct python_reader *reader, const struct thread *thread)
{
    const struct python_layout *layout = reader->layout;
    const uintptr_t runtime = python_interpreter->bias + python_interpreter->runtime.low;
    uintptr_t interpreter = python_word(reader, runtime + layout->runtime_interpreters);

    for (unsigned steps = 0; interpreter && steps < MAX_STEPS; steps++) {
        uintptr_t state = python_word(reader, interpreter + layout->interpreter_threads);
        for (; state && steps < MAX_STEPS; steps++) {
            if (is_running_in(reader, state, thread))
                return state;
            state = python_word(reader, state + THREAD_NEXT);
        }
        interpreter = python_word(reader, interpreter + layout->interpreter_next);
    }
    return 0;
}

uintptr_t python_thread_state(struct python_reader *reader, const struct thread *thread)
{
    /* It is a pthread_getspecific, and CPython's faulthandler calls it from a handler too. */
    if (thread == current_thread)
        return ((uintptr_t(*)(void))(python_interpreter->bias +
                                     python_interpreter->get_thread_state))();
    if (!is_running_in(reader, *last_state(thread), thread))
        *last_state(thread) = search(reader, thread);
    return *last_state(thread);
}

/* A dictionary, or the part of one that an instance has. With no values, they are in the keys. */
struct attributes {
    uintptr_t keys;
    uintptr_t values;
};

static struct attributes attributes_of(struct python_reader *reader, uintptr_t object)
{
    const unsigned minor = reader->layout->minor;
    const uintptr_t type = python_word(reader, object + OBJECT_TYPE);
    /* Since 3.11, the dictionary lies before the object, and is not made until it is asked for. */
    const uintptr_t dict =
        python_word(reader, minor < 11 ? object + python_word(reader, type + TYPE_DICT_OFFSET)
                                       : object - 3 * WORD_BYTES);

    if (dict && dict % 2 == 0)
        return (struct attributes){python_word(reader, dict + DICT_KEYS),
                                   python_word(reader, dict + DICT_VALUES)};
    return (struct attributes){
        python_word(reader, type + reader->layout->type_shared_keys),
        minor <= 11   ? python_word(reader, object - 4 * WORD_BYTES)
        : minor == 12 ? dict + 1
                      : object + python_word(reader, type + TYPE_BASIC_SIZE),
    };
}

/* The keys' entries follow their indices. Each is a key and a value, after a hash in some. */
static uintptr_t attribute(struct python_reader *reader, struct attributes attributes,
                           const char *name)
{
    enum { OLD_SLOTS = 8, LOG_INDEX_BYTES = 9, KIND = 10, KIND_GENERAL = 0 };
    const struct python_layout *layout = reader->layout;
    const uintptr_t keys = attributes.keys, slots = python_word(reader, keys + OLD_SLOTS);
    const size_t count = python_word(reader, keys + layout->keys_count);
    const size_t index_bytes =
        layout->minor < 11 ? slots * (slots <= UINT8_MAX ? 1 : 2)
                           : (size_t)1 << python_number(reader, keys + LOG_INDEX_BYTES, 1) % 32;
    const size_t hash_bytes =
        layout->minor < 11 || python_number(reader, keys + KIND, 1) == KIND_GENERAL ? WORD_BYTES
                                                                                    : 0;

    for (size_t i = 0; i < count && i < MAX_ATTRIBUTES; i++) {
        const uintptr_t key = keys + layout->keys_indices + index_bytes + hash_bytes +
                              i * (hash_bytes + 2 * WORD_BYTES);
        if (python_string_is(reader, python_word(reader, key), name))
            return python_word(reader, attributes.values ? attributes.values +
                                                               layout->values_items + i * WORD_BYTES
                                                         : key + WORD_BYTES);
    }
    return 0;
}

static uintptr_t outermost_frame(struct python_reader *reader, uintptr_t thread_state)
{
    const struct python_layout *layout = reader->layout;
    uintptr_t frame = python_innermost_frame(reader, thread_state), outermost = 0;

    for (unsigned steps = 0; frame && steps < MAX_STEPS; steps++) {
        if (layout->minor < 12 ||
            python_number(reader, frame + layout->frame_owner, 1) < OWNER_LOOP)
            outermost = frame;
        frame = python_word(reader, frame + layout->frame_previous);
    }
    return outermost;
}

/* Such a thread starts in Thread._bootstrap, whose first local is the Thread. */
void python_thread_name(struct python_reader *reader, uintptr_t thread_state, struct sink *name)
{
    const struct python_layout *layout = reader->layout;
    const uintptr_t frame = outermost_frame(reader, thread_state);
    const uintptr_t code = python_reference(reader, frame + layout->frame_code);

    if (!frame || !python_string_is(reader, python_word(reader, code + layout->code_name),
                                    layout->minor < 11 ? "_bootstrap" : "Thread._bootstrap"))
        return;
    const uintptr_t self = python_reference(reader, frame + layout->frame_locals);
    const uintptr_t value = attribute(reader, attributes_of(reader, self), "_name");
    if (python_word(reader, python_word(reader, value + OBJECT_TYPE) + TYPE_FLAGS) & TYPE_IS_STRING)
        python_string_copy(reader, python_string_at(reader, value), name);
}
