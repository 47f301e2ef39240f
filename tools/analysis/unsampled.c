#include "analysis/unsampled.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Every process takes a few milliseconds to start and end, which is no news in a short run. */
static const double NOTABLE_PERCENT = 5, NOTABLE_NS = 30e6;

enum { INIT_PID = 1 };

/* A process from its fork to its end, through every exec. */
struct life {
    const struct process *first, *last;
    double starting_ns, running_ns, sampled_ns;
    double worth_ns;    /* what it adds, at the least, to the count of whoever waits for it */
    double children_ns; /* of its own count of children, what no sampled one has claimed */
};

typedef ARRAY(struct life) life_array;

struct pid_holder {
    uint32_t run, pid;
    size_t life;
};

/* Only loading and the kernel can have used this, or a program that was not sampled. */
static double cost_of_starting(const struct profile *profile, const struct process *image)
{
    const struct process *before = &profile->processes.items[image->before_exec];

    return fmax(0, image->cpu_at_start_ns - (double)before->ending.cpu_ns);
}

static struct life life_from(const struct profile *profile, const struct process *image)
{
    struct life life = {.first = image};

    for (; image != profile->processes.items;
         image = &profile->processes.items[image->after_exec]) {
        life.last = image;
        life.starting_ns += cost_of_starting(profile, image);
        life.running_ns += image->cpu_ns;
        life.sampled_ns += image->sampled_ns;
        life.children_ns += image->children_cpu_ns;
        life.worth_ns = fmax(image->used_ns, life.starting_ns + life.running_ns + life.children_ns);
    }
    return life;
}

static int by_run_then_start(const void *a, const void *b, void *unused)
{
    const struct process *first = ((const struct life *)a)->first;
    const struct process *second = ((const struct life *)b)->first;

    (void)unused;
    if (first->run != second->run)
        return ORDER(first->run, second->run);
    return first->start_ns != second->start_ns ? ORDER(first->start_ns, second->start_ns)
                                               : ORDER(first->pid, second->pid);
}

/* Whether it is an orphan that no process of the run has adopted, as far as is known. */
static bool has_left_the_run(const struct life *life, const struct life *parent)
{
    if (parent)
        return process_is_dead(parent->last) && parent->last->end_ns >= life->first->start_ns;
    return life->last->last_parent_pid == INIT_PID ||
           life->last->last_parent_pid != life->first->parent_pid;
}

/* Takes a life out of its parent's count of children. If the parent cannot say, because it was not
 * sampled or its record stops early, the life may still be in the count of some ancestor: returns
 * what to take from the run as a whole. */
static double claim(const struct life *life, struct life *parent, uint64_t last_wait_ns)
{
    if (life->last->state == PROCESS_RUNNING || life->last->end_ns > last_wait_ns)
        return 0;
    if (!parent || parent->last->end_ns < life->last->end_ns)
        return has_left_the_run(life, parent) ? 0 : life->worth_ns;
    parent->children_ns = fmax(0, parent->children_ns - life->worth_ns);
    return 0;
}

/* The lives are those of one run, in the order of their starts. */
static double unclaimed_children_ns(struct life *lives, size_t count)
{
    TABLE(struct pid_holder) holders = {0};
    uint64_t last_wait_ns = 0;
    double ns = 0;

    array_reserve(&holders, count);
    for (size_t i = 0; i < count; i++) {
        if (lives[i].children_ns > 0)
            last_wait_ns = MAX(last_wait_ns, lives[i].last->end_ns);
    }
    for (size_t i = 0, begun = 0; i < count; i++) {
        for (; begun < count && lives[begun].first->start_ns <= lives[i].first->start_ns; begun++) {
            const struct pid_holder key = {.pid = lives[begun].first->pid};
            const uint32_t id = table_intern(&holders, &key, pid);
            holders.items[id].life = begun;
        }
        const struct pid_holder key = {.pid = lives[i].last->last_parent_pid};
        const uint32_t id = table_find(&holders, &key, pid);
        struct life *parent = id == NOT_FOUND ? NULL : &lives[holders.items[id].life];
        if (i > 0 || parent)
            ns -= claim(&lives[i], parent, last_wait_ns);
    }
    for (size_t i = 0; i < count; i++)
        ns += lives[i].children_ns;
    table_free(&holders);
    return fmax(0, ns);
}

static void add_run(struct unsampled *sum, struct life *lives, size_t count)
{
    const double children_ns = unclaimed_children_ns(lives, count);
    double counted_ns = children_ns, sampled_ns = 0;

    for (const struct life *life = lives; life < lives + count; life++) {
        counted_ns += life->starting_ns + life->running_ns;
        sampled_ns += life->sampled_ns;
        sum->starting_ns += life->starting_ns;
    }
    sum->counted_ns += counted_ns;
    sum->ns += fmax(0, counted_ns - sampled_ns);
    sum->loading_ns += lives->first->cpu_at_start_ns;
    sum->children_ns += children_ns;
    sum->is_partial |= !process_is_dead(lives->last) && lives->last->ending.how != ENDED_BY_LEAVING;
}

static struct unsampled sum_runs(const struct profile *profile, const uint32_t *only)
{
    life_array lives = {0};
    struct unsampled sum = {0};

    FOR_EACH (image, &profile->processes) {
        if (profile->metric.kind != METRIC_OTHER && image->start_ns && !image->before_exec &&
            (!only || image->run == *only))
            array_push(&lives, life_from(profile, image));
    }
    array_sort(&lives, by_run_then_start, NULL);
    for (size_t start = 0, end = 0; start < lives.count; start = end) {
        while (end < lives.count && lives.items[end].first->run == lives.items[start].first->run)
            end++;
        add_run(&sum, &lives.items[start], end - start);
    }
    array_free(&lives);
    return sum;
}

struct unsampled unsampled_of(const struct profile *profile)
{
    return sum_runs(profile, NULL);
}

struct unsampled unsampled_of_run(const struct profile *profile, uint32_t run)
{
    return sum_runs(profile, &run);
}

bool unsampled_is_notable(const struct unsampled *unsampled)
{
    return unsampled->ns > NOTABLE_NS &&
           percent_of(unsampled->ns, unsampled->counted_ns) > NOTABLE_PERCENT;
}

struct program_count {
    const char *program;
    size_t starts;
};

typedef TABLE(struct program_count) program_counts;

static void count_start(program_counts *counts, const char *program)
{
    const struct program_count key = {program, 0};

    if (*program) {
        const uint32_t id = table_intern(counts, &key, program);
        counts->items[id].starts++;
    }
}

static int most_frequent_first(const void *a, const void *b, void *unused)
{
    const struct program_count *first = a, *second = b;

    (void)unused;
    return first->starts != second->starts ? ORDER(second->starts, first->starts)
                                           : strcmp(first->program, second->program);
}

text_array unsampled_programs(const struct profile *profile)
{
    TABLE(struct pid_holder) sampled = {0};
    program_counts counts = {0};
    text_array programs = {0};

    FOR_EACH (image, &profile->processes) {
        const struct pid_holder key = {image->run, image->pid, 0};
        table_intern(&sampled, &key, pid);
        if (process_left_by_exec(image))
            count_start(&counts, image->next_program);
    }
    FOR_EACH (child, &profile->children) {
        const struct pid_holder key = {child->run, child->pid, 0};
        if (table_find(&sampled, &key, pid) == NOT_FOUND)
            count_start(&counts, child->program);
    }
    array_sort(&counts, most_frequent_first, NULL);
    FOR_EACH (count, &counts)
        array_push(&programs, count->program);
    table_free(&sampled);
    table_free(&counts);
    return programs;
}
