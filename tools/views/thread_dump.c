#include "views/thread_dump.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/summary.h"
#include "base/json.h"
#include "model/own_code.h"
#include "views/terminal.h"

static const char *const states[] = {[THREAD_RUNNING] = "running",
                                     [THREAD_WAITING] = "waiting",
                                     [THREAD_UNINTERRUPTIBLE] = "uninterruptible",
                                     [THREAD_STOPPED] = "stopped"};

/* Innermost first, without the marker of its state. */
static id_array frames_of(const struct thread_dump *dump, const struct dumped_thread *thread)
{
    id_array all = {0}, frames = {0};

    profile_frames(dump->profile, thread->stack, &all);
    FOR_EACH (frame, &all) {
        if (!function_is_state(function_of(dump->profile, *frame)))
            array_push(&frames, *frame);
    }
    array_free(&all);
    return frames;
}

static bool waits_for_gil(const struct thread_dump *dump, const struct dumped_thread *thread)
{
    return dump->profile->stacks.items[thread->stack].flags & SAMPLE_GIL;
}

static void print_thread(const struct dumped_thread *thread)
{
    printf("%u \"", thread->status.tid);
    text_print(stdout, thread->name, ANY_WIDTH);
    putchar('"');
}

static void print_mutex(const struct thread_dump *dump, const struct thread_status *status)
{
    const struct dumped_thread *owner = thread_dump_find(dump, status->owner);

    printf("mutex 0x%" PRIx64 ", held by ", status->mutex);
    if (owner) {
        fputs(owner->status.tid == status->tid ? "itself, thread " : "thread ", stdout);
        print_thread(owner);
    } else {
        fputs("a thread that has ended or is another process's", stdout);
    }
}

static void print_deadlock(const struct thread_dump *dump, uint32_t first)
{
    const struct dumped_thread *thread = thread_dump_find(dump, first);

    putchar('\n');
    print_styled(STYLE_RED, "Deadlock:", ANY_WIDTH);
    do {
        fputs("\n  thread ", stdout);
        print_thread(thread);
        fputs(" waits for ", stdout);
        print_mutex(dump, &thread->status);
        thread = thread_dump_find(dump, thread->status.owner);
    } while (thread->status.tid != first);
    putchar('\n');
}

static void print_frames(const struct thread_dump *dump, const struct dumped_thread *thread)
{
    id_array frames = frames_of(dump, thread);

    FOR_EACH (id, &frames) {
        const struct frame *frame = &dump->profile->frames.items[*id];
        const struct function *function = function_of(dump->profile, *id);
        fputs("    ", stdout);
        print_function(function, ANY_WIDTH);
        if (frame->line || *function->module)
            fputs("  ", stdout);
        print_styled(STYLE_FAINT,
                     frame->line
                         ? phrase_of("%.140s:%u", text_base_name(frame->file), frame->line).text
                         : function->module,
                     ANY_WIDTH);
        putchar('\n');
    }
    array_free(&frames);
}

static void print_group(const struct thread_dump *dump, struct thread_group group)
{
    const struct dumped_thread *threads = &dump->threads.items[group.first];
    const struct thread_status *status = &threads->status;

    putchar('\n');
    print_styled(STYLE_BOLD,
                 group.count == 1
                     ? "Thread "
                     : phrase_of("%s ", counted((double)group.count, "thread").text).text,
                 ANY_WIDTH);
    for (size_t i = 0; i < group.count; i++) {
        if (i + 1 < group.count && strcmp(threads[i].name, threads[i + 1].name) == 0)
            printf("%u", threads[i].status.tid);
        else
            print_thread(&threads[i]);
        fputs(i + 1 < group.count ? ", " : ": ", stdout);
    }
    fputs(states[status->activity], stdout);
    if (*status->call)
        printf(" in %s", status->call);
    if (waits_for_gil(dump, threads))
        fputs(", for the GIL", stdout);
    if (status->mutex) {
        fputs(", for ", stdout);
        print_mutex(dump, status);
    }
    putchar('\n');
    print_frames(dump, threads);
}

void print_thread_dump(const struct thread_dump *dump)
{
    printf("Process %u, %s: ", dump->pid, counted((double)dump->threads.count, "thread").text);
    text_print(stdout, summary_title(dump->profile), ANY_WIDTH);
    putchar('\n');
    FOR_EACH (tid, &dump->deadlocks)
        print_deadlock(dump, *tid);
    FOR_EACH (group, &dump->groups)
        print_group(dump, *group);
}

static void put_thread(struct json_writer *json, const struct thread_dump *dump,
                       const struct dumped_thread *thread)
{
    const struct thread_status *status = &thread->status;
    id_array frames = frames_of(dump, thread);

    json_open(json, NULL, '{');
    json_put_number(json, "tid", status->tid);
    json_put_text(json, "name", thread->name);
    json_put_text(json, "state", states[status->activity]);
    json_put_text(json, "system_call", status->call);
    json_put_bool(json, "waits_for_gil", waits_for_gil(dump, thread));
    json_put_text(json, "mutex", status->mutex ? phrase_of("0x%" PRIx64, status->mutex).text : "");
    json_put_number(json, "mutex_owner", status->owner);
    json_open(json, "frames", '[');
    FOR_EACH (id, &frames) {
        const struct frame *frame = &dump->profile->frames.items[*id];
        json_open(json, NULL, '{');
        json_put_text(json, "function", function_of(dump->profile, *id)->name);
        json_put_text(json, "module", function_of(dump->profile, *id)->module);
        json_put_text(json, "file", frame->file);
        json_put_number(json, "line", frame->line);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
    array_free(&frames);
}

void print_thread_dump_json(const struct thread_dump *dump)
{
    struct json_writer json = {.out = stdout, .broken_depth = 2};

    json_open(&json, NULL, '{');
    json_put_number(&json, "pid", dump->pid);
    json_put_text(&json, "command", summary_title(dump->profile));
    json_open(&json, "deadlocks", '[');
    FOR_EACH (first, &dump->deadlocks) {
        uint32_t tid = *first;
        json_open(&json, NULL, '[');
        do {
            json_put_number(&json, NULL, tid);
            tid = thread_dump_find(dump, tid)->status.owner;
        } while (tid != *first);
        json_close(&json, ']');
    }
    json_close(&json, ']');
    json_open(&json, "threads", '[');
    FOR_EACH (thread, &dump->threads)
        put_thread(&json, dump, thread);
    json_close(&json, ']');
    json_close(&json, '}');
}

/* Its innermost Java method that is not a library's, or NULL. */
static const struct function *own_java_method(const struct thread_dump *dump,
                                              const struct dumped_thread *thread,
                                              const bool *is_library)
{
    id_array frames = frames_of(dump, thread);
    const struct function *found = NULL;

    FOR_EACH (id, &frames) {
        const struct function *function = function_of(dump->profile, *id);
        if (!found && strcmp(function->binary, MODULE_NAME_JVM) == 0 &&
            !is_library[function - dump->profile->functions.items])
            found = function;
    }
    array_free(&frames);
    return found;
}

/* That, or its innermost function outside the C library and the interpreter; and what it called. */
static struct phrase place_of(const struct thread_dump *dump, const struct dumped_thread *thread,
                              const struct function *found)
{
    id_array frames = frames_of(dump, thread);
    const char *call = *thread->status.call ? thread->status.call : "the kernel";

    FOR_EACH (id, &frames) {
        const struct function *function = function_of(dump->profile, *id);
        if (!found && function->kind != FUNCTION_MARKER &&
            !text_starts_with(function->module, "libc.so") &&
            !text_starts_with(function->module, "libc-") &&
            !text_starts_with(function->module, "libpthread"))
            found = function;
    }
    array_free(&frames);
    return !found ? phrase_of("%s", call)
                  : phrase_of("%.40s (%s)", found->short_name,
                              thread->deadlock       ? "deadlocked"
                              : thread->status.mutex ? "a mutex"
                                                     : call);
}

/* A JVM has many idle threads of its own, which would crowd out the program's. */
struct phrase thread_dump_waits(const struct thread_dump *dump)
{
    bool *is_library = library_functions(dump->profile), has_own_java = false;
    struct phrase waits = {""};

    FOR_EACH (group, &dump->groups)
        has_own_java |=
            own_java_method(dump, &dump->threads.items[group->first], is_library) != NULL;
    FOR_EACH (group, &dump->groups) {
        const struct dumped_thread *thread = &dump->threads.items[group->first];
        const struct function *method = own_java_method(dump, thread, is_library);
        if (thread->status.activity == THREAD_RUNNING || (has_own_java && !method))
            continue;
        const struct phrase place = place_of(dump, thread, method);
        const struct phrase longer =
            *waits.text ? phrase_of("%s, %zu in %s", waits.text, group->count, place.text)
                        : phrase_of("%s waited in %s", counted((double)group->count, "thread").text,
                                    place.text);
        if (strlen(longer.text) + 1 >= sizeof longer.text)
            break;
        waits = longer;
    }
    free(is_library);
    return waits;
}
