#include "import/native_process.h"

#include <math.h>
#include <sys/param.h>

static struct process *process_of(const struct native_process *chunk)
{
    return &chunk->profile->processes.items[chunk->id];
}

static const char *command_line(struct profile *profile, struct bytes arguments)
{
    char *line = copy_of(arguments.data, arguments.size);

    while (arguments.size > 0 && line[arguments.size - 1] == '\0')
        arguments.size--;
    for (size_t i = 0; i < arguments.size; i++)
        line[i] = (char)(line[i] ? line[i] : ' ');
    const char *text = profile_text(profile, line);
    free(line);
    return text;
}

void native_process_describe(struct native_process *chunk, const struct process_record *record)
{
    struct profile *profile = chunk->profile;
    struct process *process = process_of(chunk);

    chunk->record = *record;
    process->pid = (uint32_t)record->pid;
    process->host = profile_bytes(profile, record->host);
    process->program = profile_bytes(profile, record->program);
    if (record->command.size > 0)
        process->command = command_line(profile, record->command);
    profile->recording.heap_period =
        fmax(profile->recording.heap_period, (double)record->heap_period);
    profile_measure(profile, profile->query.value
                                 ? value_metric(profile->query.value, (double)record->heap_period)
                                 : native_clock(record));
}

void native_process_add_child(const struct native_process *chunk, const struct child_record *record)
{
    struct profile *profile = chunk->profile;
    struct process *process = process_of(chunk);
    const struct child child = {process->run, (uint32_t)record->pid,
                                profile_bytes(profile, record->program)};

    if (child.pid == process->pid) {
        process->next_program = child.program;
    } else {
        const uint32_t id = table_intern(&profile->children, &child, pid);
        profile->children.items[id] = child;
    }
}

static void add_cpu_time(const struct native_process *chunk)
{
    struct process *process = process_of(chunk);
    const double cpu_ns = (double)chunk->span.cpu_ns;

    process->cpu_ns += cpu_ns;
    process->children_cpu_ns += (double)chunk->span.children_cpu_ns;
    process->cpu_at_start_ns =
        fmax(process->cpu_at_start_ns, (double)chunk->record.cpu_at_start_ns);
    process->used_ns = fmax(process->used_ns, (double)chunk->span.used_ns);
    /* The wall clock's samples are not of CPU time, but they cover all that the process did. */
    process->sampled_ns += chunk->record.mode == MODE_WALL ? cpu_ns : chunk->sampled_ns;
}

/* A server's title follows its work. A chunk that a sample ends sees it at work, but the last one
 * nearly always sees "idle", so that is only better than nothing. */
static void choose_title(const struct native_process *chunk)
{
    struct process *process = process_of(chunk);
    struct bytes title = chunk->record.title;
    const double cpu_ns = chunk->has_ending ? 0 : (double)chunk->span.cpu_ns;

    while (title.size > 0 && ((const char *)title.data)[title.size - 1] == ' ')
        title.size--;
    if (title.size > 0 && cpu_ns >= process->title_cpu_ns) {
        process->title = profile_bytes(chunk->profile, title);
        process->title_cpu_ns = cpu_ns;
    }
}

/* Rotated files can come in any order, so a chunk's place in the life is told by its time. */
void native_process_end_chunk(const struct native_process *chunk)
{
    struct profile *profile = chunk->profile;
    struct process *process = process_of(chunk);
    const struct span_record *span = &chunk->span;
    const uint64_t end_ns = span->start_ns + span->duration_ns;

    add_cpu_time(chunk);
    choose_title(chunk);
    profile_cover(profile, span->start_ns, end_ns);
    if (!profile->query.value && end_ns >= profile->query.from_ns &&
        span->start_ns <= profile->query.to_ns)
        process->lost_samples += (double)span->dropped + (double)span->unwritten;
    if (!process->start_ns || span->start_ns < process->start_ns) {
        process->start_ns = span->start_ns;
        process->parent_pid = (uint32_t)chunk->record.parent_pid;
    }
    if (end_ns >= process->end_ns) {
        process->end_ns = end_ns;
        process->last_parent_pid = (uint32_t)chunk->record.parent_pid;
        process->state = chunk->has_ending ? PROCESS_ENDED : PROCESS_UNKNOWN;
        process->ending = chunk->ending;
    }
}
