#include "signal/unwind/rules/derive.h"

#include <libunwind.h>

#include "signal/base/sys.h"
#include "signal/state/notes.h"
#include "signal/unwind/rules/fde_index.h"
#include "signal/unwind/rules/libunwind_calls.h"
#include "signal/unwind/rules/symbolic.h"

/* Each register starts out as a tag: a number far from any address and from the other tags, so that
 * it can be recognised with an offset added. Reading memory at a tag gives a fresh one. */
#define TAG_BASE UINT64_C(0x4000000000000000)
#define TAG_SPACING (UINT64_C(1) << 40)

/* Where libunwind is told that our index is. No process has this address either. */
#define INDEX_ROW_ADDRESS (TAG_BASE - TAG_SPACING)

enum { MAX_LOADS = 24, MAX_READS = 1 << 15 };

/* One step of libunwind's: on tags, or on real registers and memory if it has them. */
struct probe {
    const struct module *module;
    uintptr_t address;
    struct registers *registers;
    struct target *target;
    unsigned skew; /* added to every tag */
    uintptr_t function_start;
    uintptr_t fde;
    bool has_searched, has_guessed, needs_vector_width;
    uint64_t index_row; /* two 32-bit distances from the FDE: to the code, and none to itself */
    struct rule rule;
    struct segment segment; /* the one that libunwind last read */
    unsigned reads;
    unsigned load_count;
    struct symbolic loads[MAX_LOADS]; /* what the tags after the registers' stand for */
};

static struct {
    unw_addr_space_t space;
    __typeof__(unw_create_addr_space) *create;
    __typeof__(unw_set_caching_policy) *set_caching;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                        void *);
} libunwind;

static unw_word_t word_of_tag(const struct probe *probe, unsigned tag)
{
    return TAG_BASE + tag * TAG_SPACING + TAG_SPACING / 2 + probe->skew;
}

static bool is_tag(const struct probe *probe, unw_word_t word)
{
    return (word - TAG_BASE) / TAG_SPACING < REGISTER_COUNT + probe->load_count;
}

static struct symbolic value_of(const struct probe *probe, unw_word_t word)
{
    const unsigned tag = (unsigned)((word - TAG_BASE) / TAG_SPACING);

    if (!is_tag(probe, word))
        return SYMBOLIC_UNKNOWN;
    return symbolic_plus(tag < REGISTER_COUNT ? (struct symbolic){.origin = (uint16_t)tag}
                                              : probe->loads[tag - REGISTER_COUNT],
                         (int64_t)(word - word_of_tag(probe, tag)));
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *word, int write,
                         void *argument)
{
    const struct probe *probe = argument;

    (void)space;
    if (write || number < 0 || number >= REGISTER_COUNT ||
        (probe->registers && !(probe->registers->known & REGISTER_BIT(number))))
        return -UNW_EBADREG;
    *word = number == REGISTER_PC ? probe->address
            : probe->registers    ? probe->registers->value[number]
                                  : word_of_tag(probe, (unsigned)number);
    return 0;
}

/* An expression reads a word once for each of its bytes, and must get the same tag. */
static bool load_tag(struct probe *probe, unw_word_t address, unw_word_t *word)
{
    const struct symbolic value = symbolic_load(value_of(probe, address));
    unsigned load = 0;

    while (load < probe->load_count && !symbolic_equal(probe->loads[load], value))
        load++;
    if (load == MAX_LOADS)
        return false;
    probe->loads[load] = value;
    probe->load_count += load == probe->load_count;
    *word = word_of_tag(probe, REGISTER_COUNT + load);
    return true;
}

/* libunwind reads whole words, which may reach past either end of a segment. */
static bool read_module(struct probe *probe, uintptr_t address, unw_word_t *word)
{
    if (!segment_holds(probe->segment, address))
        probe->segment = module_segment_at(probe->module, address);
    if (probe->segment.size == 0)
        probe->segment = module_segment_at(probe->module, address | (WORD_BYTES - 1));

    const uintptr_t start = probe->segment.address > address ? probe->segment.address : address;
    struct cursor rest = cursor_over(segment_from(probe->segment, start));
    *word = cursor_fixed(&rest, rest.left < WORD_BYTES ? rest.left : WORD_BYTES)
            << 8 * (start - address);
    return probe->segment.size > 0;
}

#ifdef __aarch64__
/* A frame that holds SVE vectors has their width, DWARF register 46, in its expressions. libunwind
 * has no such register, so it reads a constant in place of each use, which is as long. */
static void fill_in_vector_width(struct probe *probe, uintptr_t address, unw_word_t *word)
{
    enum { FDE_HEADER_BYTES = 16, CONST2U = 0x0a, BREGX = 0x92, VG = 46, USE_BYTES = 3 };
    enum { GET_VECTOR_BYTES = 51, VECTOR_BYTES_MASK = 0xffff }; /* PR_SVE_GET_VL */
    struct cursor fde = cursor_over(segment_from(probe->segment, probe->fde));
    const uintptr_t end = probe->fde + sizeof(uint32_t) + cursor_fixed(&fde, sizeof(uint32_t));

    for (uintptr_t at = address - (USE_BYTES - 1); at < address + WORD_BYTES; at++) {
        struct cursor use = cursor_over(segment_from(probe->segment, at));
        if (at < probe->fde + FDE_HEADER_BYTES || at + USE_BYTES > end ||
            cursor_fixed(&use, USE_BYTES) != (BREGX | VG << 8))
            continue;
        const long bytes = sys(prctl, GET_VECTOR_BYTES);
        const uint8_t constant[USE_BYTES] = {CONST2U,
                                             (uint8_t)((bytes & VECTOR_BYTES_MASK) / WORD_BYTES)};
        for (uintptr_t i = 0; bytes > 0 && i < USE_BYTES; i++) {
            if (at + i - address < WORD_BYTES)
                ((uint8_t *)word)[at + i - address] = constant[i];
        }
        probe->needs_vector_width = true;
    }
}
#endif

/* Wrong unwind data can point anywhere and loop for ever, so all but the module is checked. */
static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int write,
                       void *argument)
{
    struct probe *probe = argument;

    (void)space;
    if (write || ++probe->reads > MAX_READS)
        return -UNW_EINVAL;
    /* On aarch64 it reads the instruction: first to look for a signal frame, which is our job, and
     * again when the unwind data has failed it and it is about to guess. */
    if (address == probe->address) {
        probe->has_guessed = probe->has_searched;
        *word = 0;
        return 0;
    }
    if (address == INDEX_ROW_ADDRESS) {
        *word = probe->index_row;
        return 0;
    }
    if (!probe->registers && is_tag(probe, address))
        return load_tag(probe, address, word) ? 0 : -UNW_EINVAL;
    if (!read_module(probe, address, word))
        return probe->target && target_read(probe->target, address, word) ? 0 : -UNW_EINVAL;
#ifdef __aarch64__
    /* The search is slow, and only a loop that never ends comes near the limit. */
    if (probe->reads < MAX_READS / 8 && segment_holds(probe->segment, probe->fde))
        fill_in_vector_width(probe, address, word);
#endif
    return 0;
}

/* Any failure is reported as UNW_EINVAL: after UNW_ENOINFO, libunwind would start guessing. */
static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *function,
                         int need_unwind_info, void *argument)
{
    struct probe *probe = argument;
    const uintptr_t fde = fde_index_find(probe->module, address);

    probe->has_searched = true;
    probe->fde = fde;
    if (!fde)
        return -UNW_EINVAL;
    /* It insists on an index, so it gets one with a single row. */
    probe->index_row = (uint32_t)(address - fde);
    unw_dyn_info_t table = {
        .start_ip = probe->module->start,
        .end_ip = probe->module->end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = fde, .table_data = INDEX_ROW_ADDRESS, .table_len = 1},
    };
    if (address < table.start_ip || address >= table.end_ip ||
        libunwind.search_table(space, address, &table, function, need_unwind_info, probe) < 0)
        return -UNW_EINVAL;
    probe->function_start = function->start_ip;
    return 0;
}

static int no_dynamic_info(unw_addr_space_t space, unw_word_t *address, void *argument)
{
    (void)space, (void)address, (void)argument;
    return -UNW_ENOINFO;
}

/* Before it guesses on aarch64, libunwind 1.8 calls this without looking whether there is one. */
static int no_name(unw_addr_space_t space, unw_word_t address, char *name, size_t size,
                   unw_word_t *offset, void *argument)
{
    (void)space, (void)address, (void)name, (void)size, (void)offset, (void)argument;
    return -UNW_EINVAL;
}

static void keep_unwind_info(unw_addr_space_t space, unw_proc_info_t *function, void *argument)
{
    (void)space, (void)function, (void)argument;
}

bool derive_init(void *(*find)(const char *name))
{
    libunwind.set_caching = find(LIBUNWIND_PREFIX "set_caching_policy");
    libunwind.init_remote = find(LIBUNWIND_PREFIX "init_remote");
    libunwind.step = find(LIBUNWIND_PREFIX "step");
    libunwind.get_reg = find(LIBUNWIND_PREFIX "get_reg");
    libunwind.search_table = find(LIBUNWIND_PREFIX "dwarf_search_unwind_table");
    if (libunwind.set_caching && libunwind.init_remote && libunwind.step && libunwind.get_reg &&
        libunwind.search_table)
        libunwind.create = find(LIBUNWIND_PREFIX "create_addr_space");
    return libunwind.create != NULL;
}

/* Left until the first sample, which most processes of a build never take. */
static void start_libunwind(void *unused)
{
    /* A newer libunwind than our headers' copies a longer table. */
    static unw_accessors_t accessors[2] = {{
        .find_proc_info = find_function,
        .put_unwind_info = keep_unwind_info,
        .get_dyn_info_list_addr = no_dynamic_info,
        .access_mem = read_memory,
        .access_reg = read_register,
        .get_proc_name = no_name,
    }};
    unw_addr_space_t space = libunwind.create(accessors, 0);

    (void)unused;
    if (space && libunwind.set_caching(space, UNW_CACHE_NONE) == 0)
        libunwind.space = space;
}

/* In a cursor, only this number is sure to give the PC. */
static bool get_register(unw_cursor_t *cursor, int number, unw_word_t *word)
{
    return libunwind.get_reg(cursor, number == REGISTER_PC ? UNW_REG_IP : number, word) == 0;
}

static struct rule read_off_rule(const struct probe *probe, unw_cursor_t *cursor)
{
    static const uint8_t needed[] = {REGISTER_PC, REGISTER_SP, REGISTER_FP, REGISTER_SPARE};
    struct symbolic caller[REGISTER_COUNT] = {0};

    for (size_t i = 0; i < sizeof needed; i++) {
        unw_word_t word = 0;
        get_register(cursor, needed[i], &word);
        caller[needed[i]] = value_of(probe, word);
    }
    return symbolic_rule(caller);
}

static void step_on_tags(void *argument)
{
    struct probe *probe = argument;
    unw_cursor_t cursor;

    if (libunwind.init_remote(&cursor, libunwind.space, probe) != 0)
        return;
    const int result = libunwind.step(&cursor);
    if (probe->has_guessed)
        return;
    if (result > 0)
        probe->rule = read_off_rule(probe, &cursor);
    else if (result == 0)
        probe->rule.kind = RULE_FIRST_FRAME;
    else if (probe->function_start && probe->reads <= MAX_READS)
        probe->rule.kind = RULE_INTRICATE; /* such as one that computes where to read */
}

static void step_on_registers(void *argument)
{
    struct probe *probe = argument;
    struct registers caller = {0};
    unw_cursor_t cursor;

    if (libunwind.init_remote(&cursor, libunwind.space, probe) != 0 ||
        libunwind.step(&cursor) < 0 || probe->has_guessed)
        return;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        if (get_register(&cursor, number, &caller.value[number]))
            caller.known |= REGISTER_BIT(number);
    }
    caller.value[REGISTER_PC] = arch_plain_address(caller.value[REGISTER_PC]);
    *probe->registers = caller;
    probe->rule.kind = RULE_CALL;
}

static void run(void (*step)(void *), struct probe *probe)
{
    if (libunwind.create) {
        libunwind_run(start_libunwind, NULL);
        libunwind.create = NULL;
    }
    if (!libunwind.space)
        note_raise(NOTE_NO_LIBUNWIND);
    else if (!libunwind_run(step, probe))
        note_raise(NOTE_LIBUNWIND_GAVE_UP);
}

/* With odd tags, an expression that rounds a register does not pass for a sum. But one that reads
 * memory needs aligned tags. */
struct rule derive_rule(const struct module *module, uintptr_t address, uintptr_t *function_start)
{
    struct probe probe = {.module = module, .address = address, .skew = 1};

    run(step_on_tags, &probe);
    if (function_start)
        *function_start = probe.function_start;
    if (probe.needs_vector_width) /* which a thread can change, so no rule may keep it */
        return (struct rule){.kind = RULE_INTRICATE};
    if (probe.rule.kind != RULE_INTRICATE && !probe.rule.indirect)
        return probe.rule;
    probe = (struct probe){.module = module, .address = address};
    run(step_on_tags, &probe);
    return probe.rule.kind == RULE_SIGNAL_FRAME || probe.rule.indirect
               ? probe.rule
               : (struct rule){.kind = RULE_INTRICATE};
}

bool derive_caller(const struct module *module, uintptr_t address, struct target *target,
                   struct registers *registers)
{
    struct probe probe = {
        .module = module, .address = address, .registers = registers, .target = target};

    run(step_on_registers, &probe);
    return probe.rule.kind == RULE_CALL;
}
