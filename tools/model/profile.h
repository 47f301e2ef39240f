/* The one model between all importers and all views: any number of files, merged.
 *
 *     tally → stack → location → frame → function        tally → thread → process
 *
 * Importers fill it through the calls below, symbols/ names the locations that have no frame yet,
 * and profile_finish (filter.h) completes it. From then on it is only read.
 *
 * Things refer to each other by id, an index into their table. Id 0 is a blank that stands for
 * "none", so it can be followed without a check. No text is NULL, and equal texts have the same
 * address. Memory grows with the distinct stacks, and with more only as far as `keep` asks. */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H

#include "base/table.h"
#include "format/records.h"
#include "model/amount.h"
#include "model/block.h"
#include "model/process.h"

/* Importers refuse what passes these. */
enum {
    MAX_NAME_BYTES = 1 << 20,
    MAX_STACK_DEPTH = 1 << 14,
    MAX_STACKS = 1 << 24,
    MAX_LABELS = 256,             /* in one set */
    MAX_INFLATED_BYTES = 1 << 28, /* of a file that has to be read whole */
};

/* Frames that are not code. They are known by name, so they survive an export and an import. */
#define NAME_KERNEL "[kernel]"
#define NAME_PAGE_FAULT "[page fault]"
#define NAME_WAITING "[waiting]"
#define NAME_RUNNABLE "[runnable]"
#define NAME_STOPPED "[stopped]"
#define NAME_GIL "[waiting for the GIL]"
#define NAME_TRUNCATED "[stack cut]"
#define NAME_GAP "[frames left out]"
#define NAME_COROUTINE "[coroutine]"
#define NAME_GOROUTINE "[goroutine]"
#define NAME_GO_SYSTEM_STACK "[Go system stack]"
#define NAME_GC "[GC]"
#define NAME_JIT_COMPILER "[JIT compiler]"
#define NAME_UNWALKED "[not walked by the VM]"
#define NAME_UNKNOWN "[unknown]"
#define NAME_HIDDEN "[hidden]" /* the code of a stack that --hide has left none of */

/* Generated code that no map names. */
#define NAME_GENERATED "[generated code]"

/* What generated code has in place of a binary's name. */
#define MODULE_NAME_JIT "[jit]"
#define MODULE_NAME_JVM "[jvm]"
#define MODULE_NAME_PYTHON "[python]"

/* What the kernel's functions have. They come under NAME_KERNEL, and have no addresses. */
#define MODULE_NAME_KERNEL "[kernel.kallsyms]"

/* A binary. */
struct module {
    const char *path;
    const char *build_id; /* in hexadecimal */
    uint64_t file_size;   /* with one of the next two, stands in for a missing build id; else 0 */
    uint64_t checksum;
    uint64_t modified_s;
    bool has_file_offsets;              /* in place of addresses, until its locations are named */
    uint64_t load_bias;                 /* in the first process that had it */
    uint64_t code_address, code_offset; /* where its code is mapped from; 0 if not known */
    bool has_lost_names; /* its binary is gone or has changed, and no copy of it was found */
    uint32_t last_export;
};

/* A function of a module, as the profile itself names it. A module's exports are a list. */
struct export
{
    uint64_t address, size;
    const char *symbol;
    uint32_t module;
    uint32_t previous;
};

enum function_kind {
    FUNCTION_NATIVE,
    FUNCTION_UNNAMED,   /* code with no symbol, named after its place: lua5.4+0x16b20 */
    FUNCTION_GENERATED, /* a virtual machine's method, or a JIT's code */
    FUNCTION_MARKER,    /* one of the NAME_ frames */
};

struct function {
    const char *name;   /* demangled, and whole */
    const char *module; /* `binary`; after profile_finish, its package if it is in one */
    const char *file;   /* where it is defined */
    uint32_t key_line;  /* `line` in generated code, where one file has many a <lambda>; else 0 */
    const char *symbol; /* as the linker knows it, if that is not `name` */
    const char *binary; /* the last part of its binary's path; set from `module` */
    uint32_t line;
    uint8_t kind;         /* enum function_kind */
    uint8_t flags;        /* the enum sample_flag that a marker stands for */
    bool is_whole_binary; /* unnamed code that cannot even be cut into functions: [lua5.4] */

    /* Set by profile_finish; until then, `name`. */
    const char *short_name; /* without return type, template arguments and parameters */
    const char *shown_name; /* for views: the same, with what tells it from the other functions */
    uint32_t place;         /* where in that " (util.c)" starts, or its end if it has no namesake */
};

/* A line of a function. In a function that is not the innermost, it is the line of the call. */
struct frame {
    const char *file;
    uint32_t function;
    uint32_t line;
    uint32_t inlined_into; /* the next frame outwards at the same address */
};

/* An instruction, or just a frame when the address is not known. */
struct location {
    uint64_t address; /* in the module's ELF file */
    uint32_t module;
    uint32_t frame; /* the innermost */
    uint8_t flags;  /* of a marker's function; a copy, which saves a new stack two cache misses */
};

/* Stacks form a tree, and a caller's id is lower than its callees'. */
struct stack {
    uint32_t caller;
    uint32_t location;
    uint32_t first_callee; /* most stacks have only one, which then needs no hashing */
    uint16_t depth;        /* in locations */
    uint8_t flags;         /* enum sample_flag, from all the markers in it */
};

struct thread {
    uint32_t process;
    uint32_t tid;
    const char *name;        /* the last that it had */
    const char *judged_name; /* the one that it had when the filter last looked */
    bool passes;
    struct amount amount;
};

/* A set of labels is a list, in the order of the keys; the id of its head is the id of the set. */
struct label {
    const char *key;
    const char *value;
    uint32_t next;
};

struct sample {
    uint64_t time_ns; /* since the epoch, or 0 if not known; a wait ends then */
    double value;
    double count; /* how many samples it stands for */
    uint32_t stack;
    uint32_t thread;
    uint32_t labels;
    bool is_in_step; /* with the clock that took it, perhaps */

    /* Of an event. */

    uint8_t of;     /* enum value */
    float variance; /* as a fraction of the square of the value */
    float grain;    /* see amount.h */
};

struct sample event_as_sample(const struct event *event, enum value value, uint64_t time_ns);

static inline double sample_variance(const struct sample *sample)
{
    const double square = sample->value * sample->value;

    return sample->of ? square * sample->variance : square / sample->count;
}

/* One execution of a command, with its children, in however many files. A file of another
 * profiler's is taken to be one. */
struct run {
    uint32_t recorded_id; /* as its processes have it, if `file` is 0 */
    uint32_t file;        /* the number of such a file, from 1 */
    uint64_t start_ns, end_ns;
    const char *source; /* the name of its first file */
};

/* The sum of the samples that are alike. What `keep` does not ask for is 0. */
struct tally {
    uint32_t stack;
    uint32_t thread;
    uint32_t labels;
    uint32_t run;
    uint32_t side; /* enum value, if it is one of the query's side values */
    uint32_t slice;
    bool is_idle; /* see waiting.h */
    struct amount amount;
};

struct warning {
    const char *text;
    bool is_advice; /* on how to read this file, and so not for an export to carry */
};

struct note {
    const char *text;
};

/* A source file that a binary's debug data names. For any other, there is only a profile's word. */
struct known_source {
    const char *path;
};

enum keep {
    KEEP_THREADS = 1, /* in tallies; each thread's own amount is always there */
    KEEP_LABELS = 2,  /* in tallies */
    KEEP_SLICES = 4,  /* in tallies: the run, and up to MAX_SLICES stretches of about equal time */
    KEEP_SAMPLES = 8, /* every sample, with its thread and labels, in order of time */
    /* Cheaper than KEEP_THREADS: a tally's thread is only sure to have the right one of these. */
    KEEP_PROCESSES = 16,
    KEEP_PROGRAMS = 32,
    KEEP_HOSTS = 64,
    KEEP_WAITERS = 128, /* the threads of the tallies that are waits */
    KEEP_HEAP = 256,    /* the heap's levels */
    /* What a command wants as side values. */
    KEEP_HEADLINES = 512, /* with no --value, the HEADLINE_VALUES */
    KEEP_KIN = 1024,      /* with one, the others of the heap or of locks */
    KEEP_ALL_VALUES = 2048,
};

/* The thread that tallies name, for all that are alike in what is kept. */
struct stand_in {
    const char *host;
    const char *program;
    uint32_t process;
    uint32_t thread;
};

enum { MAX_SLICES = 64, CLOCK_KINDS = CLOCKED_BY_PTRACE + 1 };

/* What is wanted of the files. The owner sets it before anything is added. */
struct query {
    unsigned keep;               /* enum keep */
    bool splits_places;          /* reads the frame "load (job.py:10)" as load, in job.py */
    uint64_t from_ns, to_ns;     /* samples with a time outside these are dropped */
    const struct filter *filter; /* or NULL; see filter.h */
    const struct hiding *hiding; /* likewise */
    const char *wanted_value;    /* the name of a metric; or NULL */
    enum value value;            /* the one of that name */
    unsigned side_values;        /* a set of others to sum as well, into `sides` */
};

/* How the files were recorded, as far as their importers know. */
struct recording {
    const char *source; /* the first file's name */
    size_t file_count;
    uint64_t start_ns, end_ns; /* see profile_cover */
    double samples_by_clock[CLOCK_KINDS];
    unsigned values;       /* the set that sampler's own files have */
    double heap_period;    /* the largest */
    bool has_mixed_clocks; /* the files' metrics differ, and were merged */
    bool has_untimed_samples;
    bool is_damaged; /* part of a file is lost */
};

/* Where reading has got to. Only importers and profile_add use it. */
struct intake {
    const char *source;
    struct metric metric; /* of the samples that come now; no name until there is one */
    uint32_t process;     /* while a chunk of sampler's own is read; else 0 */
    bool has_wanted_value;
    size_t inlined_stacks; /* that pprof files' inlined frames will add to a view's tree */
    double sliced, slice;
    TABLE(struct stand_in) stand_ins;
};

/* Complete after profile_finish. */
struct totals {
    double unfiltered; /* the value of all that was added */
    struct amount all;
    struct amount in_kernel, truncated, unwalked; /* parts of it */
    double lost_samples;
    bool is_filtered;
};

/* A side value, filtered and hidden like the main one. Complete after profile_finish. */
struct side_value {
    ARRAY(struct tally) tallies;
    struct amount all;
};

struct profile {
    struct query query;
    struct metric metric;
    struct recording recording;
    struct intake intake;
    struct totals totals;

    struct text_pool texts;
    TABLE(struct module) modules;
    TABLE(struct export) exports;
    TABLE(struct function) functions;
    TABLE(struct frame) frames;
    TABLE(struct location) locations;
    TABLE(struct stack) stacks;
    TABLE(struct process) processes;
    TABLE(struct child) children; /* no blank */
    TABLE(struct thread) threads;
    TABLE(struct label) labels;
    TABLE(struct run) runs;      /* no blank; only with KEEP_SLICES */
    TABLE(struct tally) tallies; /* no blank */
    ARRAY(struct sample) samples;
    struct heap heap;
    struct side_value sides[VALUE_COUNT];
    TABLE(struct warning) warnings; /* no blank */
    TABLE(struct note) notes;       /* no blank */

    TABLE(struct known_source) known_sources; /* set by symbols/; no blank */
    struct packed_symbols *packed_symbols;    /* or NULL; borrowed from the inputs, for symbols/ */
};

void profile_init(struct profile *profile);
void profile_free(struct profile *profile);

/* The profile's own copy of a text. Bytes end at their first NUL. */
const char *profile_text(struct profile *profile, const char *text);
const char *profile_bytes(struct profile *profile, struct bytes bytes);

/* Each gives the id of the thing, and adds it if it is new. Texts are copied; NULL means "". */
uint32_t profile_module(struct profile *profile, struct module module);
uint32_t profile_function(struct profile *profile, struct function function);
uint32_t profile_frame(struct profile *profile, struct frame frame);
uint32_t profile_location(struct profile *profile, struct location location);
uint32_t profile_stack(struct profile *profile, uint32_t caller, uint32_t location);
uint32_t profile_process(struct profile *profile, uint32_t run, uint64_t image);
uint32_t profile_thread(struct profile *profile, uint32_t process, uint32_t tid);

void profile_export(struct profile *profile, uint32_t module, const struct symbol_record *symbol);

/* The location of a frame that is only a name. */
uint32_t profile_named_location(struct profile *profile, const char *name);

/* The set `labels` with one more label, or with a new value for its key. */
uint32_t profile_with_label(struct profile *profile, uint32_t labels, const char *key,
                            const char *value);

/* Says what the samples that follow measure. Its texts must last as long as the profile. */
void profile_measure(struct profile *profile, struct metric metric);

/* Counts a sample that passes the filter, or the part of it that lies between the query's times.
 * Its thread and its process must have their names by now. */
void profile_add(struct profile *profile, struct sample sample);

/* Widens the stretch of time that the profile accounts for. */
void profile_cover(struct profile *profile, uint64_t start_ns, uint64_t end_ns);

/* Records a way in which the profile is less than true or complete, for the user to be told.
 * Gives the id of the warning. */
uint32_t profile_warn(struct profile *profile, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Records a fact about how the profile was taken, for its header. */
void profile_note(struct profile *profile, const char *text);

/* Replaces the contents of `frames` with the stack's, inlined ones too, innermost first. */
void profile_frames(const struct profile *profile, uint32_t stack, id_array *frames);

/* The value of a key in a set of labels, or NULL. */
const char *profile_label(const struct profile *profile, uint32_t labels, const char *key);

static inline unsigned profile_wanted_values(const struct profile *profile)
{
    return VALUE_BIT(profile->query.value) | profile->query.side_values;
}

/* Whether its samples are of sampler's own events, whose values have margins. */
static inline bool profile_is_of_events(const struct profile *profile)
{
    return profile->recording.values & VALUE_BIT(profile->query.value);
}

/* The sum of the query's value, or of a side value. */
static inline struct amount profile_total_of(const struct profile *profile, enum value value)
{
    return value == profile->query.value ? profile->totals.all : profile->sides[value].all;
}

static inline bool profile_has_side(const struct profile *profile, enum value value)
{
    return profile->query.side_values & profile->recording.values & VALUE_BIT(value);
}

/* A busy machine changes times and waits, but not what a program allocates. */
static inline bool profile_is_of_heap(const struct profile *profile)
{
    return profile_is_of_events(profile) && VALUE_BIT(profile->query.value) & HEAP_VALUES;
}

static inline const struct function *function_of(const struct profile *profile, uint32_t frame)
{
    return &profile->functions.items[profile->frames.items[frame].function];
}

static inline bool function_is_packaged(const struct function *function)
{
    return function->module != function->binary;
}

/* The innermost frame of a stack. */
static inline uint32_t leaf_of(const struct profile *profile, uint32_t stack)
{
    return profile->locations.items[profile->stacks.items[stack].location].frame;
}

/* Whether it is a marker that says what the thread was doing: [kernel], [waiting] and their kin. */
static inline bool function_is_state(const struct function *function)
{
    return function->flags & (SAMPLE_KERNEL | SAMPLE_OFF_CPU);
}

/* The innermost frame that is not such a state: the one that led there. */
static inline uint32_t code_leaf_of(const struct profile *profile, uint32_t stack)
{
    while (function_is_state(function_of(profile, leaf_of(profile, stack))) &&
           profile->stacks.items[stack].caller)
        stack = profile->stacks.items[stack].caller;
    return leaf_of(profile, stack);
}

#endif
