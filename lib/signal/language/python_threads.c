#include "signal/language/python_threads.h"

enum { MAX_STEPS = 1 << 14, MAX_ATTRIBUTES = 1024 };

/* Where it was last found by a search. The observer's. */
THREAD_PART(uintptr_t, last_state);

uintptr_t python_innermost_frame(struct reader *reader, uintptr_t thread_state)
{
    const struct python_layout *layout = reader->python->layout;
    const uintptr_t pointer = read_word(reader, thread_state + layout->thread_frame);

    return layout->cframe_previous ? read_word(reader, pointer + layout->cframe_frame) : pointer;
}

static bool is_running_in(struct reader *reader, uintptr_t state, const struct thread *thread)
{
    return read_word(reader, state + reader->python->layout->thread_id) == thread->id &&
           python_innermost_frame(reader, state);
}

static uintptr_t first_interpreter(struct reader *reader)
{
    return read_word(reader, reader->bias + reader->python->runtime.low +
                                 reader->python->layout->runtime_interpreters);
}

static uintptr_t next_interpreter(struct reader *reader, uintptr_t interpreter)
{
    return read_word(reader, interpreter + reader->python->layout->interpreter_next);
}

bool python_has_subinterpreters(struct reader *reader)
{
    const uintptr_t first = first_interpreter(reader);

    return first && next_interpreter(reader, first);
}

uintptr_t python_next_state(struct reader *reader, struct python_states *at)
{
    at->state = at->state ? read_word(reader, at->state + THREAD_NEXT) : 0;
    while (++at->steps < MAX_STEPS && !at->state) {
        at->interpreter =
            at->interpreter ? next_interpreter(reader, at->interpreter) : first_interpreter(reader);
        if (!at->interpreter)
            return 0;
        at->state =
            read_word(reader, at->interpreter + reader->python->layout->interpreter_threads);
    }
    return at->steps < MAX_STEPS ? at->state : 0;
}

static uintptr_t search(struct reader *reader, const struct thread *thread)
{
    struct python_states states = {0};
    uintptr_t state;

    do
        state = python_next_state(reader, &states);
    while (state && !is_running_in(reader, state, thread));
    return state;
}

uintptr_t python_thread_state(struct reader *reader, const struct thread *thread)
{
    /* It is a pthread_getspecific, and CPython's faulthandler calls it from a handler too. */
    if (thread == current_thread)
        return ((uintptr_t(*)(void))(reader->bias + reader->python->get_thread_state))();
    if (!is_running_in(reader, *last_state(thread), thread))
        *last_state(thread) = search(reader, thread);
    return *last_state(thread);
}

static bool string_is(struct reader *reader, uintptr_t object, const char *ascii)
{
    const struct characters string = python_string_at(reader, object);
    size_t same = 0;

    while (same < string.length && ascii[same] &&
           read_character(reader, string, same) == (uint8_t)ascii[same])
        same++;
    return same == string.length && !ascii[same];
}

/* A dictionary, or the part of one that an instance has. With no values, they are in the keys. */
struct attributes {
    uintptr_t keys;
    uintptr_t values;
};

static struct attributes attributes_of(struct reader *reader, uintptr_t object)
{
    const unsigned minor = reader->python->layout->minor;
    const uintptr_t type = read_word(reader, object + OBJECT_TYPE);
    /* Since 3.11, the dictionary lies before the object, and is not made until it is asked for. */
    const uintptr_t dict =
        read_word(reader, minor < 11 ? object + read_word(reader, type + TYPE_DICT_OFFSET)
                                     : object - 3 * WORD_BYTES);

    if (dict && dict % 2 == 0)
        return (struct attributes){read_word(reader, dict + DICT_KEYS),
                                   read_word(reader, dict + DICT_VALUES)};
    return (struct attributes){
        read_word(reader, type + reader->python->layout->type_shared_keys),
        minor <= 11   ? read_word(reader, object - 4 * WORD_BYTES)
        : minor == 12 ? dict + 1
                      : object + read_word(reader, type + TYPE_BASIC_SIZE),
    };
}

/* The keys' entries follow their indices. Each is a key and a value, after a hash in some. */
static uintptr_t attribute(struct reader *reader, struct attributes attributes, const char *name)
{
    enum { OLD_SLOTS = 8, LOG_INDEX_BYTES = 9, KIND = 10, KIND_GENERAL = 0 };
    const struct python_layout *layout = reader->python->layout;
    const uintptr_t keys = attributes.keys, slots = read_word(reader, keys + OLD_SLOTS);
    const size_t count = read_word(reader, keys + layout->keys_count);
    const size_t index_bytes =
        layout->minor < 11 ? slots * (slots <= UINT8_MAX ? 1 : 2)
                           : (size_t)1 << read_number(reader, keys + LOG_INDEX_BYTES, 1) % 32;
    const size_t hash_bytes =
        layout->minor < 11 || read_number(reader, keys + KIND, 1) == KIND_GENERAL ? WORD_BYTES : 0;

    for (size_t i = 0; i < count && i < MAX_ATTRIBUTES; i++) {
        const uintptr_t key = keys + layout->keys_indices + index_bytes + hash_bytes +
                              i * (hash_bytes + 2 * WORD_BYTES);
        if (string_is(reader, read_word(reader, key), name))
            return read_word(reader, attributes.values
                                         ? attributes.values + layout->values_items + i * WORD_BYTES
                                         : key + WORD_BYTES);
    }
    return 0;
}

static uintptr_t outermost_frame(struct reader *reader, uintptr_t thread_state)
{
    const struct python_layout *layout = reader->python->layout;
    uintptr_t frame = python_innermost_frame(reader, thread_state), outermost = 0;

    for (unsigned steps = 0; frame && steps < MAX_STEPS; steps++) {
        if (layout->minor < 12 || read_number(reader, frame + layout->frame_owner, 1) < OWNER_LOOP)
            outermost = frame;
        frame = read_word(reader, frame + layout->frame_previous);
    }
    return outermost;
}

/* Such a thread starts in Thread._bootstrap, whose first local is the Thread. */
void python_thread_name(struct reader *reader, uintptr_t thread_state, struct sink *name)
{
    const struct python_layout *layout = reader->python->layout;
    const uintptr_t frame = outermost_frame(reader, thread_state);
    const uintptr_t code = python_reference(reader, frame + layout->frame_code);

    if (!frame || !string_is(reader, read_word(reader, code + layout->code_name),
                             layout->minor < 11 ? "_bootstrap" : "Thread._bootstrap"))
        return;
    const uintptr_t self = python_reference(reader, frame + layout->frame_locals);
    const uintptr_t value = attribute(reader, attributes_of(reader, self), "_name");
    if (read_word(reader, read_word(reader, value + OBJECT_TYPE) + TYPE_FLAGS) & TYPE_IS_STRING)
        read_text(reader, python_string_at(reader, value), name);
}
