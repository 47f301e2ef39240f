#include "hotspot/scopes.h"

bool scopes_open(struct scope_layout *at, const struct hotspot *vm)
{
    *at = (struct scope_layout){
        .vm = vm,
        .pc = hotspot_field(vm, "PcDesc", "_pc_offset"),
        .scope = hotspot_field(vm, "PcDesc", "_scope_decode_offset"),
        .to_next = hotspot_size(vm, "PcDesc"),
        .entries = hotspot_field(vm, "nmethod", "_scopes_pcs_offset"),
        .dependencies = hotspot_field(vm, "nmethod", "_dependencies_offset"),
        .immutable = hotspot_field(vm, "nmethod", "_immutable_data"),
        .scopes = hotspot_field(vm, "nmethod", "_scopes_data_offset"),
        .scopes_pointer = hotspot_field(vm, "CompiledMethod", "_scopes_data_begin"),
        .methods = hotspot_field(vm, "nmethod", "_metadata_offset"),
        .data = hotspot_field(vm, "CodeBlob", "_data_offset"),
        .mutable_data = hotspot_field(vm, "CodeBlob", "_mutable_data"),
        .relocation_bytes = hotspot_field(vm, "CodeBlob", "_relocation_size"),
        .relocation_bytes_are_short = !hotspot_field_is(vm, "CodeBlob", "_relocation_size", "int"),
    };
    return (at->pc | at->scope | at->to_next | at->entries) != VM_LACKS && at->to_next > 0 &&
           (at->scopes & at->scopes_pointer) != VM_LACKS &&
           (at->immutable == VM_LACKS      ? at->dependencies | at->methods
            : at->mutable_data == VM_LACKS ? at->scopes | at->data | at->methods
                                           : at->scopes | at->relocation_bytes) != VM_LACKS;
}

static uintptr_t methods_of(const struct scope_layout *at, uintptr_t blob)
{
    if (at->immutable == VM_LACKS)
        return blob + HOTSPOT_READ(uint32_t, blob + at->methods);
    if (at->mutable_data == VM_LACKS)
        return blob + HOTSPOT_READ(uint32_t, blob + at->data) +
               HOTSPOT_READ(uint16_t, blob + at->methods);
    return hotspot_word(blob + at->mutable_data) +
           hotspot_number(blob + at->relocation_bytes,
                          at->relocation_bytes_are_short ? sizeof(uint16_t) : sizeof(uint32_t));
}

/* The tables follow the code until JDK 23, which moved the first two out. JDK 25 moved the methods.
 */
struct scopes scopes_of(const struct scope_layout *at, struct blob method)
{
    const uintptr_t blob = method.address;
    const bool is_inside = at->immutable == VM_LACKS;
    const uintptr_t base = is_inside ? blob : hotspot_word(blob + at->immutable);
    const uint32_t start = HOTSPOT_READ(uint32_t, blob + at->entries);
    const uint32_t end = HOTSPOT_READ(uint32_t, blob + (is_inside ? at->dependencies : at->scopes));

    return (struct scopes){
        .at = at,
        .entries = base + start,
        .scopes = at->scopes != VM_LACKS ? base + HOTSPOT_READ(uint32_t, blob + at->scopes)
                                         : hotspot_word(blob + at->scopes_pointer),
        .methods = methods_of(at, blob),
        .count = end > start ? (end - start) / at->to_next : 0,
    };
}

/* The first entry, a sentinel, is at -1. */
static int64_t offset_of(const struct scopes *scopes, size_t entry)
{
    return HOTSPOT_READ(int32_t, scopes->entries + entry * scopes->at->to_next + scopes->at->pc);
}

size_t scopes_first_entry_from(const struct scopes *scopes, uintptr_t offset)
{
    size_t low = 0, high = scopes->count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (offset_of(scopes, middle) < (int64_t)offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool scopes_entry_is_at(const struct scopes *scopes, size_t entry, uintptr_t offset)
{
    return entry < scopes->count && offset_of(scopes, entry) == (int64_t)offset;
}

int scopes_read(const struct scopes *scopes, size_t entry, struct scope found[static MAX_INLINED])
{
    const struct scope_layout *at = scopes->at;
    const uintptr_t first = scopes->entries + entry * at->to_next + at->scope;
    int count = 0;

    for (uint32_t scope = entry < scopes->count ? HOTSPOT_READ(uint32_t, first) : 0; scope != 0;
         count++) {
        uintptr_t next = scopes->scopes + scope;
        if (count == MAX_INLINED)
            return 0;
        scope = hotspot_take_packed(at->vm, &next);
        found[count].method_slot =
            scopes->methods + (hotspot_take_packed(at->vm, &next) - 1) * sizeof(uintptr_t);
        found[count].bytecode_index = (int32_t)(hotspot_take_packed(at->vm, &next) - 1);
    }
    return count;
}
