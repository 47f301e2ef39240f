#include "signal/unwind/modules/modules.h"

#include <sys/auxv.h>

#include "signal/base/footprint.h"
#include "signal/base/fork.h"
#include "signal/base/intern.h"
#include "signal/base/libc.h"
#include "signal/base/lock.h"
#include "signal/base/text.h"
#include "signal/state/notes.h"
#include "signal/unwind/modules/module_identity.h"
#include "signal/unwind/modules/module_notes.h"

enum { MAX_PERMANENT = 24 };

/* Modules that have been met and can never be unloaded. Finding one here spares a sample a dozen
 * cache misses in the loader's tables and the module's headers. */
static HOT_DATA struct {
    atomic_uint count;
    struct lock adding;
    struct module modules[MAX_PERMANENT];
} permanent;

/* By id: where each module was when it was last looked up. Few programs have the later ones. */
enum { FIRST_PLACES = 512 };
static BULKY _Atomic uintptr_t first_places[FIRST_PLACES];
static void *_Atomic later_places;
static HOT_DATA atomic_uint met;

static HOT_DATA atomic_uint pins, unloads;
static SIGNAL_SAFE_TLS volatile unsigned own_pins, own_unloads;

static HOT uintptr_t place_of(uint32_t id)
{
    const _Atomic uintptr_t *const places = id < FIRST_PLACES ? first_places : later_places;

    return places && id <= INTERN_MAX_ENTRIES ? places[id] : 0;
}

static void note_place(const struct module *module)
{
    _Atomic uintptr_t *const places =
        module->id < FIRST_PLACES
            ? first_places
            : footprint_take_once(&later_places, (INTERN_MAX_ENTRIES + 1) * sizeof *places);

    if (places && !atomic_exchange(&places[module->id], module->start))
        met++;
}

static void pin(void)
{
    pins++;
    own_pins++;
}

void modules_unpin(void)
{
    own_pins--;
    pins--;
}

HOT unsigned modules_own_pins(void)
{
    return own_pins;
}

static bool find_object(uintptr_t address, struct loaded_object *object)
{
    pin();
    const bool is_found = libc_find_object(
        address, unloads == own_unloads ? NONE_UNLOADING : OTHERS_UNLOADING, object);
    modules_unpin();
    return is_found;
}

/* A library's first page starts with its ELF header. The program's is not always at `start`: the
 * loader describes a program with gaps one segment at a time. */
static void find_segments(struct module *module, const struct link_map *map)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)module->start;

    if (!map->l_name[0]) {
        module->segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
        module->segment_count = (uint32_t)getauxval(AT_PHNUM);
    } else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
               header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) <=
                   module->end - module->start) {
        module->segments = (const ElfW(Phdr) *)(module->start + header->e_phoff);
        module->segment_count = header->e_phnum;
    }
}

/* What runs in the data that follows is a JIT's, and not the file's. */
static uintptr_t end_of_code(const struct module *module)
{
    for (uint32_t i = module->segment_count; i-- > 0;) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            return module->bias + segment->p_vaddr + segment->p_memsz;
    }
    return module->end;
}

/* The loader lists itself among the libraries that came with the program, and all that dlopen
 * brings comes after those. */
static bool came_with_program(const struct link_map *map)
{
    struct loaded_object loader;

    if (!find_object(getauxval(AT_BASE), &loader))
        return false;
    const struct link_map *earlier = loader.map;
    while (earlier && earlier != map)
        earlier = earlier->l_prev;
    return earlier != NULL;
}

static const struct module *find_permanent(uintptr_t address)
{
    const unsigned count = atomic_load_explicit(&permanent.count, memory_order_acquire);

    for (unsigned i = 0; i < count; i++) {
        if (module_holds(&permanent.modules[i], address))
            return &permanent.modules[i];
    }
    return NULL;
}

static void remember_if_permanent(const struct module *module, const struct link_map *map)
{
    if (!came_with_program(map) || !lock_try(&permanent.adding))
        return;
    if (permanent.count < MAX_PERMANENT && !find_permanent(module->start)) {
        permanent.modules[permanent.count] = *module;
        permanent.count++;
    }
    lock_release(&permanent.adding);
}

static bool ask_loader(uintptr_t address, struct module *module)
{
    struct loaded_object found;

    if (!find_object(address, &found))
        return false;
    *module = (struct module){
        .start = found.start,
        .end = found.end,
        .bias = found.map->l_addr,
        .unwind_index = (uintptr_t)found.unwind_index,
    };
    module->is_hidden = found.map->l_name[0] && (module_holds(module, (uintptr_t)modules_find) ||
                                                 text_names_our_library(found.map->l_name));
    find_segments(module, found.map);
    const uintptr_t end = end_of_code(module);
    if (address >= end)
        return false;
    module->end = end < found.end ? end : found.end;
    module->is_go = module_is_go(module);
    module->id = module_known_id(module, found.map->l_name);
    const bool is_new = module->id == 0;
    if (is_new)
        module->id = module_new_id(module, found.map->l_name,
                                   found.map->l_name[0] && !came_with_program(found.map));
    if (module->id == 0)
        note_raise(NOTE_TOO_MANY_MODULES);
    else if (is_new)
        remember_if_permanent(module, found.map);
    if (module->id != 0 && place_of(module->id) != module->start)
        note_place(module);
    return module->id != 0;
}

HOT bool modules_find(uintptr_t address, struct module *module)
{
    const struct module *known = find_permanent(address);

    if (known)
        *module = *known;
    return known || ask_loader(address, module);
}

void modules_meet_program(void)
{
    struct module program;

    modules_find(getauxval(AT_ENTRY), &program);
}

HOT uint32_t modules_met(void)
{
    return met;
}

bool modules_was_met(uint32_t id)
{
    return place_of(id) != 0;
}

bool modules_find_by_id(uint32_t id, struct module *module)
{
    return modules_find(place_of(id), module) && module->id == id;
}

bool modules_pin(void)
{
    pin();
    if (unloads == 0)
        return true;
    modules_unpin();
    return false;
}

void modules_begin_unloading(void)
{
    own_unloads++;
    unloads++;
    while (pins > 0)
        sys_sleep(10 * NS_PER_US);
}

void modules_end_unloading(void)
{
    unloads--;
    own_unloads--;
}

static void forget_other_threads(void)
{
    pins = 0;
    unloads = own_unloads;
}

AFTER_FORK(forget_other_threads);
