/* What a profile can say. docs/format.md gives the bytes; encoder.h and decoder.h translate.
 * The numbers in this file are in users' profiles: add new ones, never change one. */
#ifndef FORMAT_RECORDS_H
#define FORMAT_RECORDS_H

#include "format/cursor.h"

/* A frame is a module's id in the top 16 bits and an address below. The address is the one in the
 * module's ELF file, and lies inside the instruction: a return address is stored minus one. */
enum {
    MODULE_NONE = 0,         /* generated code, by its address in memory; see code_record */
    MODULE_MANAGED = 0xfffe, /* a virtual machine's method: its id << 16 | the line */
    MODULE_GAP = 0xffff,     /* no code: the address is an enum mark */
};

enum mark {
    MARK_GAP,       /* the frames left out of the middle of a very deep stack */
    MARK_COROUTINE, /* the root of a stack that is not the thread's own */
    MARK_GOROUTINE,
    MARK_GO_SYSTEM_STACK,
    MARK_KERNEL, /* the frames inside this one are the kernel's */
    MARK_PAGE_FAULT,
};

enum { FRAME_ADDRESS_BITS = 48, FRAME_LINE_BITS = 16 };

/* The most frames in a sample: 1,024 and the gap's marker. */
enum { STACK_MAX_FRAMES = 1025 };

static inline uint32_t frame_module(uint64_t frame)
{
    return (uint32_t)(frame >> FRAME_ADDRESS_BITS);
}

static inline uint64_t frame_address(uint64_t frame)
{
    return frame & ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1);
}

static inline uint64_t frame_at(uint32_t module, uint64_t address)
{
    return (uint64_t)module << FRAME_ADDRESS_BITS | frame_address(address);
}

static inline uint32_t frame_method(uint64_t frame)
{
    return (uint32_t)(frame >> FRAME_LINE_BITS);
}

static inline uint32_t frame_line(uint64_t frame)
{
    return (uint16_t)frame;
}

enum sample_flag {
    SAMPLE_KERNEL = 1,      /* the time was spent in the kernel, on behalf of this stack */
    SAMPLE_TRUNCATED = 2,   /* the stack does not reach its thread's first frame */
    SAMPLE_OFF_CPU = 4,     /* the thread did not run; the weight may span many intervals */
    SAMPLE_UNWALKED = 8,    /* the virtual machine could not give its own frames */
    SAMPLE_RUNNABLE = 16,   /* with SAMPLE_OFF_CPU: it was ready, and waited for a processor */
    SAMPLE_STOPPED = 32,    /* with SAMPLE_OFF_CPU: a signal or a debugger had stopped it */
    SAMPLE_PAGE_FAULT = 64, /* with SAMPLE_KERNEL: in a fault, and not in a system call */
    SAMPLE_GIL = 128,       /* with SAMPLE_OFF_CPU: for Python's global interpreter lock */
};

enum sample_clock {
    CLOCKED_BY_ITIMER,
    CLOCKED_BY_TIMER,
    CLOCKED_BY_PERF,
    CLOCKED_BY_WALL,
    CLOCKED_BY_HRTIMER,
    CLOCKED_IN_STEP, /* by either of the first two, in a thread that may keep step with the tick */
    CLOCKED_BY_PTRACE,
};

/* Times and weights are stored in whole microseconds. */
struct sample_record {
    uint64_t time_ns; /* since the epoch; the weight is the time that led up to it */
    uint64_t weight_ns;
    uint32_t tid;
    uint32_t labels; /* a labels_record's id, or 0 */
    uint32_t node;   /* the innermost frame, or 0 for no stack; the encoder works it out */
    uint8_t flags;   /* enum sample_flag */
    uint8_t clock;   /* enum sample_clock */
};

enum event_type {
    EVENT_ALLOCATION, /* of `amount` bytes */
    EVENT_FREE,       /* has only a time and a block */
    EVENT_HELD,       /* a block that is in use, and was allocated earlier */
    EVENT_WAIT,       /* for a lock, of `amount` ns, with the waiter's stack */
    EVENT_DELAY,      /* that others waited, with the stack of the lock's holder */
};

/* What the program did, where a sample is where it was. It was picked with a chance of
 * (1 - exp(-amount / period)) / one_in, in which a field that is 0 gives a factor of 1. */
struct event_record {
    uint64_t kind;    /* enum event_type */
    uint64_t time_ns; /* since the epoch; of a wait, its end */
    uint64_t block;   /* names a block of the heap, in all of the image's files */
    uint64_t amount;
    uint64_t period;
    uint64_t one_in;
    uint64_t allocated_ns; /* of a block that is held */
    uint64_t tid;          /* this and the next three are as in a sample */
    uint64_t labels;
    uint64_t flags;
    uint64_t node;
    struct bytes new_frames; /* between the encoder and the decoder */
};

/* A chunk's stacks form a tree. Its nodes are numbered from 1 as they appear; 0 is the root. */
struct node_record {
    uint32_t id;
    uint32_t parent;
    uint64_t frame;
};

enum profile_mode { MODE_AUTO, MODE_ITIMER, MODE_WALL };

/* Every chunk has one of these and one span, somewhere before its samples. */
struct process_record {
    uint64_t pid;
    uint64_t parent_pid;
    uint64_t mode; /* enum profile_mode */
    uint64_t interval_ns;
    struct bytes host;
    struct bytes program;     /* the last part of argv[0] */
    struct bytes command;     /* the arguments, with NULs between; empty in most chunks */
    uint64_t cpu_at_start_ns; /* the process's CPU clock as the image began; in one chunk */
    struct bytes title;       /* what the process has written over its arguments, if it has */
    uint64_t heap_period;     /* bytes for each sampled allocation, or 0 if none are sampled */
    uint64_t records_locks;   /* 0 or 1 */
    uint64_t forked_ns;       /* when a fork began the image, or 0: older blocks are inherited */
};

/* The stretch of the process's life that a chunk accounts for. */
struct span_record {
    uint64_t start_ns; /* since the epoch */
    uint64_t duration_ns;
    uint64_t cpu_ns;          /* used while sampling was on, by the kernel's count */
    uint64_t dropped;         /* samples that found the ring full */
    uint64_t unwritten;       /* samples in earlier chunks that could not be written */
    uint64_t children_cpu_ns; /* all that was used by the children that it waited for */
    uint64_t used_ns;         /* by it and by them since it began: what a wait for it would count */
    uint64_t unwritten_events; /* as `unwritten`: any earlier block may have been freed since */
};

struct module_record {
    uint64_t id;
    uint64_t load_bias;
    uint64_t file_size;  /* with the checksum, stands in for a missing build id; else 0 */
    uint64_t modified_s; /* in place of a checksum that could not be taken */
    struct bytes path;   /* absolute, or "[vdso]" */
    struct bytes build_id;
    uint64_t checksum; /* see checksum.h */
};

struct thread_record {
    uint64_t tid;
    struct bytes name;
};

struct labels_record {
    uint64_t id;
    struct bytes pairs; /* key, NUL, value, NUL, and so on */
};

enum language { LANGUAGE_JVM, LANGUAGE_PYTHON, LANGUAGE_JAVASCRIPT, LANGUAGE_KERNEL };

struct method_record {
    uint64_t id;
    struct bytes name;
    struct bytes file;
    uint64_t language; /* enum language */
    uint64_t line;     /* where it starts, or 0 */
};

/* Names generated code, for the rest of the image's life, over any earlier name. */
struct code_record {
    uint64_t address;
    uint64_t size;
    struct bytes name;
    uint64_t since_ns; /* since the epoch: earlier samples keep the earlier name */
};

/* A function that a module exports, in case the reader has no file to name it from. */
struct symbol_record {
    uint64_t module;
    uint64_t address; /* in the module's ELF file */
    uint64_t size;
    struct bytes name;
};

enum note_kind {
    NOTE_FLAW, /* something made the profile less than true or complete */
    NOTE_FACT, /* how it was taken, which need not worry anyone */
};

struct note_record {
    struct bytes text; /* a sentence */
    uint64_t kind;     /* enum note_kind */
};

/* A program that was seen to start: in a child, or in this process by an exec. If it was sampled,
 * the profile also has an image with that pid. */
struct child_record {
    uint64_t pid;
    struct bytes program; /* the last part of its path, perhaps only the first 15 bytes of that */
};

enum ending {
    ENDED_BY_EXIT,     /* code: the status */
    ENDED_BY_SIGNAL,   /* code: the signal */
    ENDED_BY_EXEC,     /* the process may go on as another image */
    ENDED_BY_STOP,     /* sampler_stop */
    ENDED_BY_ROTATION, /* the image goes on in the next file */
    ENDED_UNSEEN,      /* it is gone, but how could not be seen from outside */
    ENDED_BY_LEAVING,  /* a recording from outside ended, and the process ran on */
};

/* Written just before the end, which can still fail: a later chunk of the image takes it back. */
struct end_record {
    uint64_t how; /* enum ending */
    uint64_t code;
    uint64_t cpu_ns; /* at an exec: the process's CPU clock, which runs on in the next image */
};

enum record_type {
    RECORD_PROCESS = 1,
    RECORD_SPAN,
    RECORD_MODULE,
    RECORD_THREAD,
    RECORD_LABELS,
    RECORD_METHOD,
    RECORD_CODE,
    RECORD_NOTE,
    RECORD_END,
    RECORD_SAMPLE, /* one on disk holds all of a chunk's samples and nodes, and comes last */
    RECORD_CHILD,
    RECORD_SYMBOL,
    RECORD_EVENT,
    RECORD_NODE, /* never on disk by itself */
};

struct record {
    enum record_type type;
    union {
        struct process_record process;
        struct span_record span;
        struct module_record module;
        struct thread_record thread;
        struct labels_record labels;
        struct method_record method;
        struct code_record code;
        struct note_record note;
        struct end_record end;
        struct child_record child;
        struct symbol_record symbol;
        struct sample_record sample;
        struct event_record event;
        struct node_record node;
    };
};

#endif
