#include "signal/unwind/derive.h"

#include <libunwind.h>

#include "signal/base/sys.h"
#include "signal/state/notes.h"
#include "signal/unwind/libunwind_calls.h"

/* Each register starts out as a tag: a number far from any address and from the other tags, so that
 * it can be recognised with an offset added. Reading memory at a tag gives a fresh one. */
#define TAG_BASE UINT64_C(0x4000000000000000)
#define TAG_SPACING (UINT64_C(1) << 40)

enum { MAX_LOADS = 24, MAX_READS = 1 << 20 };

struct value {
    unsigned tag; /* a register's number, or REGISTER_COUNT + the index of a load */
    int64_t offset;
};

struct probe {
    const struct module *module;
    uintptr_t address;
    uintptr_t function_start;
    struct rule rule;
    struct bytes segment; /* the one that libunwind last read */
    unsigned reads;
    unsigned load_count;
    struct value loads[MAX_LOADS];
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

static unw_word_t word_of_tag(unsigned tag)
{
    return TAG_BASE + tag * TAG_SPACING + TAG_SPACING / 2;
}

/* A word that is no tag gets one that matches nothing. */
static struct value value_of(unw_word_t word)
{
    const uint64_t tag = (word - TAG_BASE) / TAG_SPACING;

    if (tag >= REGISTER_COUNT + MAX_LOADS)
        return (struct value){.tag = UINT32_MAX};
    return (struct value){(unsigned)tag, (int64_t)(word - word_of_tag((unsigned)tag))};
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *word, int write,
                         void *argument)
{
    const struct probe *probe = argument;

    (void)space;
    if (write || number < 0 || number >= REGISTER_COUNT)
        return -UNW_EBADREG;
    *word = number == REGISTER_PC ? probe->address : word_of_tag((unsigned)number);
    return 0;
}

/* Wrong unwind data can point anywhere and loop for ever, so only the module may be read. */
static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int write,
                       void *argument)
{
    struct probe *probe = argument;
    const unw_word_t last = address | (WORD_BYTES - 1);

    (void)space;
    if (write || ++probe->reads > MAX_READS)
        return -UNW_EINVAL;
    if (value_of(address).tag != UINT32_MAX && probe->load_count < MAX_LOADS) {
        probe->loads[probe->load_count] = value_of(address);
        *word = word_of_tag(REGISTER_COUNT + probe->load_count++);
        return 0;
    }
    if (address - (uintptr_t)probe->segment.data >= probe->segment.size) {
        probe->segment = module_segment_at(probe->module, address);
        if (probe->segment.size == 0 && module_segment_at(probe->module, last).size == 0)
            return -UNW_EINVAL;
    }
    if (address % PAGE_BYTES > PAGE_BYTES - WORD_BYTES)
        return -UNW_EINVAL;
    memcpy(word, (const void *)address, sizeof *word);
    return 0;
}

/* Any failure is reported as UNW_EINVAL: after UNW_ENOINFO, libunwind would start guessing. */
static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *function,
                         int need_unwind_info, void *argument)
{
    /* Version 1, with a table of 32-bit offsets: what every linker writes. */
    static const uint8_t usual_index[] = {0x01, 0x1b, 0x03, 0x3b};
    enum { COUNT_OFFSET = 8, TABLE_OFFSET = 12 };
    struct probe *probe = argument;
    const uint8_t *index = probe->module->unwind_index;

    if (!index || memcmp(index, usual_index, sizeof usual_index) != 0)
        return -UNW_EINVAL;
    unw_dyn_info_t table = {
        .start_ip = probe->module->start,
        .end_ip = probe->module->end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = (unw_word_t)index,
                  .table_data = (unw_word_t)index + TABLE_OFFSET,
                  .table_len = *(const uint32_t *)(index + COUNT_OFFSET)},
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
    unw_accessors_t accessors = {
        .find_proc_info = find_function,
        .put_unwind_info = keep_unwind_info,
        .get_dyn_info_list_addr = no_dynamic_info,
        .access_mem = read_memory,
        .access_reg = read_register,
    };
    unw_addr_space_t space = libunwind.create(&accessors, 0);

    (void)unused;
    if (space && libunwind.set_caching(space, UNW_CACHE_NONE) == 0)
        libunwind.space = space;
}

static struct value value_in_caller(unw_cursor_t *cursor, int number)
{
    unw_word_t word = 0;

    libunwind.get_reg(cursor, number, &word);
    return value_of(word);
}

/* The address that a value was read from, or NULL if it was not read from memory. */
static const struct value *source_of(const struct probe *probe, struct value value)
{
    const unsigned load = value.tag - REGISTER_COUNT;

    return load < probe->load_count ? &probe->loads[load] : NULL;
}

static bool fits(int64_t number, unsigned bits)
{
    return number >= -(INT64_C(1) << (bits - 1)) && number < INT64_C(1) << (bits - 1);
}

struct saved {
    enum saved_place place;
    int slot;
};

static struct saved find_saved(const struct probe *probe, struct value value, unsigned number,
                               struct value cfa)
{
    const struct value *source = source_of(probe, value);

    if (value.tag == number && value.offset == 0)
        return (struct saved){SAVED_UNCHANGED, 0};
    if (!source || value.offset != 0 || (source->tag != cfa.tag && source->tag != REGISTER_FP))
        return (struct saved){SAVED_NOWHERE, 0};

    const bool by_cfa = source->tag == cfa.tag;
    const int64_t offset = source->offset - (by_cfa ? cfa.offset : 0);
    if (offset % WORD_BYTES != 0 || !fits(offset / WORD_BYTES, RULE_SLOT_BITS))
        return (struct saved){SAVED_NOWHERE, 0};
    return (struct saved){by_cfa ? SAVED_BY_CFA : SAVED_BY_FP, (int)(offset / WORD_BYTES)};
}

static bool is_plain(struct saved saved)
{
    return saved.place == SAVED_UNCHANGED ||
           (saved.place == SAVED_BY_CFA && saved.slot < 0 && saved.slot >= -RULE_PLAIN_SLOTS);
}

static struct rule read_off_rule(const struct probe *probe, unw_cursor_t *cursor)
{
    const struct value pc = value_in_caller(cursor, REGISTER_PC);
    const struct value cfa = value_in_caller(cursor, REGISTER_SP);
    const struct value *pc_source = source_of(probe, pc), *cfa_source = source_of(probe, cfa);
    const struct value base = cfa_source ? *cfa_source : cfa;
    const bool pc_below_cfa =
        pc_source && pc_source->tag == cfa.tag && pc_source->offset == cfa.offset - WORD_BYTES;

    if (cfa_source && pc_source && pc_source->tag == REGISTER_SP &&
        pc_source->offset == (int64_t)arch_context_offset(REGISTER_PC))
        return (struct rule){.kind = RULE_SIGNAL_FRAME};
    if (base.tag >= REGISTER_PC || !fits(base.offset, RULE_OFFSET_BITS) || pc.offset != 0 ||
        (cfa_source && cfa.offset != 0 && cfa.offset != WORD_BYTES) ||
        (!pc_below_cfa && pc.tag >= REGISTER_PC))
        return (struct rule){.kind = RULE_NONE};

    const struct saved fp =
        find_saved(probe, value_in_caller(cursor, REGISTER_FP), REGISTER_FP, cfa);
    const struct saved spare =
        find_saved(probe, value_in_caller(cursor, REGISTER_SPARE), REGISTER_SPARE, cfa);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" /* each field's range is checked above */
    return (struct rule){
        .kind = RULE_CALL,
        .base = base.tag,
        .offset = (int)base.offset,
        .is_plain = (base.tag == REGISTER_SP || base.tag == REGISTER_FP) && !cfa_source &&
                    pc_below_cfa && is_plain(fp) && is_plain(spare),
        .indirect = cfa_source != NULL,
        .plus_word = cfa_source && cfa.offset != 0,
        .return_in_register = !pc_below_cfa,
        .return_register = pc_below_cfa ? 0 : pc.tag,
        .fp_place = fp.place,
        .fp_slot = fp.slot,
        .spare_place = spare.place,
        .spare_slot = spare.slot,
    };
#pragma GCC diagnostic pop
}

static void take_step(void *argument)
{
    struct probe *probe = argument;
    unw_cursor_t cursor;

    if (libunwind.init_remote(&cursor, libunwind.space, probe) != 0)
        return;
    const int result = libunwind.step(&cursor);
    if (result > 0)
        probe->rule = read_off_rule(probe, &cursor);
    else if (result == 0)
        probe->rule.kind = RULE_FIRST_FRAME;
}

struct rule derive_rule(const struct module *module, uintptr_t address, uintptr_t *function_start)
{
    struct probe probe = {.module = module, .address = address, .rule.kind = RULE_NONE};

    if (libunwind.create) {
        libunwind_run(start_libunwind, NULL);
        libunwind.create = NULL;
    }
    if (!libunwind.space)
        note_raise(NOTE_NO_LIBUNWIND);
    else if (!libunwind_run(take_step, &probe))
        note_raise(NOTE_LIBUNWIND_GAVE_UP);
    if (function_start)
        *function_start = probe.function_start;
    return probe.rule;
}
