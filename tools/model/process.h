/* The processes of a profile. Texts and ids are as in profile.h. */
#ifndef MODEL_PROCESS_H
#define MODEL_PROCESS_H

#include "format/records.h"
#include "model/amount.h"

enum process_state {
    PROCESS_UNKNOWN, /* no end was recorded, on a host where we cannot look for it */
    PROCESS_ENDED,
    PROCESS_RUNNING,
    PROCESS_VANISHED,   /* no end was recorded, and it is gone */
    PROCESS_UNRECORDED, /* the file's format has no place for it */
    PROCESS_CUT_OFF,    /* its end may have been in a part of the file that is lost */
};

/* What makes a process's generated code. */
enum runtime { RUNTIME_OTHER, RUNTIME_JVM, RUNTIME_NODE, RUNTIME_COUNT };

/* One program in one process: an exec makes another, with the same pid. */
struct process {
    uint64_t image; /* any pair of numbers that tells it from the others */
    uint32_t run;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t last_parent_pid;         /* differs once it is an orphan */
    uint32_t before_exec, after_exec; /* its neighbours in the life of the process */
    const char *host;
    const char *program;
    const char *command;
    const char *title;        /* what it called itself when busiest; can change until all is read */
    const char *next_program; /* the last that it tried to exec */
    uint64_t start_ns, end_ns; /* since the epoch */
    enum process_state state;
    struct end_record ending; /* if the state is PROCESS_ENDED */
    double lost_samples;
    enum runtime runtime;
    bool has_code_names; /* from a perf map or an agent */
    bool is_filtered_out;
    struct amount amount;

    /* CPU time, whatever the filters; 0 if not known. */
    double cpu_ns;          /* while sampling was on */
    double children_cpu_ns; /* of the children that it waited for meanwhile */
    double cpu_at_start_ns; /* with that of the programs before an exec */
    double used_ns;         /* by the process and those children, from its fork to its last chunk */
    double sampled_ns;      /* what its samples stand for */
    double generated_ns;    /* the part of that with generated code in the stack */
    double title_cpu_ns;    /* in the chunk that gave the title */
};

/* A process that another was seen to have started. It need not have been sampled. */
struct child {
    uint32_t run;
    uint32_t pid;
    const char *program; /* the last that it was seen to run */
};

/* What a process is shown as. */
static inline const char *process_name(const struct process *process)
{
    return *process->title ? process->title : process->program;
}

/* Whether its exit, or its death by a signal, is on record. */
static inline bool process_is_dead(const struct process *process)
{
    return process->state == PROCESS_ENDED &&
           (process->ending.how == ENDED_BY_EXIT || process->ending.how == ENDED_BY_SIGNAL ||
            process->ending.how == ENDED_UNSEEN);
}

/* Whether it went on as a program that is not in the profile. */
static inline bool process_left_by_exec(const struct process *process)
{
    return process->state == PROCESS_ENDED && process->ending.how == ENDED_BY_EXEC &&
           !process->after_exec;
}

#endif
