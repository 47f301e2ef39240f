#include "jvm/scopes.h"

#include <string.h>

#include "jvm/vm_structs.h"

enum { MAX_INLINED = 64 };

/* Byte offsets, and a size. Each of an nmethod's is there only in some versions. */
static struct {
    uintptr_t pc, scope, to_next;                   /* of a PcDesc */
    uintptr_t entries, dependencies, immutable;     /* of an nmethod */
    uintptr_t scopes, scopes_pointer, methods;      /* the same */
    uintptr_t data, mutable_data, relocation_bytes; /* of a CodeBlob */
} at;

static bool is_known, relocation_bytes_are_short;

void scopes_init(void)
{
    at = (__typeof__(at)){
        .pc = vm_field("PcDesc", "_pc_offset"),
        .scope = vm_field("PcDesc", "_scope_decode_offset"),
        .to_next = vm_size("PcDesc"),
        .entries = vm_field("nmethod", "_scopes_pcs_offset"),
        .dependencies = vm_field("nmethod", "_dependencies_offset"),
        .immutable = vm_field("nmethod", "_immutable_data"),
        .scopes = vm_field("nmethod", "_scopes_data_offset"),
        .scopes_pointer = vm_field("CompiledMethod", "_scopes_data_begin"),
        .methods = vm_field("nmethod", "_metadata_offset"),
        .data = vm_field("CodeBlob", "_data_offset"),
        .mutable_data = vm_field("CodeBlob", "_mutable_data"),
        .relocation_bytes = vm_field("CodeBlob", "_relocation_size"),
    };
    relocation_bytes_are_short = !vm_field_is("CodeBlob", "_relocation_size", "int");
    is_known = (at.pc | at.scope | at.to_next | at.entries) != VM_LACKS &&
               (at.scopes & at.scopes_pointer) != VM_LACKS &&
               (at.immutable == VM_LACKS      ? at.dependencies | at.methods
                : at.mutable_data == VM_LACKS ? at.scopes | at.data | at.methods
                                              : at.scopes | at.relocation_bytes) != VM_LACKS;
}

struct tables {
    uintptr_t entries, entries_end, scopes, methods;
};

/* They follow the code until JDK 23, which moved the first two out. JDK 25 moved the methods. */
static struct tables tables_of(uintptr_t blob)
{
    const bool is_inside = at.immutable == VM_LACKS;
    const uintptr_t base = is_inside ? blob : VM_FIELD(uintptr_t, blob, at.immutable);
    struct tables tables = {
        .entries = base + VM_FIELD(uint32_t, blob, at.entries),
        .entries_end = base + VM_FIELD(uint32_t, blob, is_inside ? at.dependencies : at.scopes),
        .scopes = at.scopes != VM_LACKS ? base + VM_FIELD(uint32_t, blob, at.scopes)
                                        : VM_FIELD(uintptr_t, blob, at.scopes_pointer),
    };

    if (is_inside)
        tables.methods = blob + VM_FIELD(uint32_t, blob, at.methods);
    else if (at.mutable_data == VM_LACKS)
        tables.methods =
            blob + VM_FIELD(uint32_t, blob, at.data) + VM_FIELD(uint16_t, blob, at.methods);
    else
        tables.methods =
            VM_FIELD(uintptr_t, blob, at.mutable_data) +
            (relocation_bytes_are_short ? VM_FIELD(uint16_t, blob, at.relocation_bytes)
                                        : VM_FIELD(uint32_t, blob, at.relocation_bytes));
    return tables;
}

/* Innermost first. A place in the table of methods serves as an id, which only points to one. */
static int read_scopes(const struct tables *tables, uintptr_t entry, struct call_frame *frames)
{
    int count = 0;

    for (uint32_t scope = VM_FIELD(uint32_t, entry, at.scope); scope != 0; count++) {
        const uint8_t *next = (const uint8_t *)(tables->scopes + scope);
        if (count == MAX_INLINED)
            return 0;
        scope = vm_take_packed(&next);
        frames[count].method =
            (jmethodID)(tables->methods + (vm_take_packed(&next) - 1) * sizeof(uintptr_t));
        frames[count].bytecode_index = (jint)vm_take_packed(&next) - 1;
    }
    return count;
}

static bool is_same_method(struct call_frame a, struct call_frame b)
{
    return a.method && b.method && *(const uintptr_t *)a.method == *(const uintptr_t *)b.method;
}

int scopes_correct(struct blob caller, struct call_frame *frames, int count, int capacity)
{
    struct call_frame right[MAX_INLINED], wrong[MAX_INLINED];

    if (!is_known || !caller.is_method)
        return count;
    const struct tables tables = tables_of(caller.address);
    uintptr_t entry = tables.entries;
    while (entry < tables.entries_end && VM_FIELD(uint32_t, entry, at.pc) != caller.offset)
        entry += at.to_next;
    if (entry + at.to_next >= tables.entries_end)
        return count;

    /* With no later entry, the JVM gives the compiled method alone. */
    const int right_count = read_scopes(&tables, entry, right);
    int wrong_count = read_scopes(&tables, entry + at.to_next, wrong);
    if (wrong_count == 0 && right_count > 0)
        wrong[wrong_count++] = right[right_count - 1];
    if (right_count == 0 || wrong_count > count || count - wrong_count + right_count > capacity)
        return count;
    for (int i = 0; i < wrong_count; i++) {
        if (!is_same_method(wrong[i], frames[i]))
            return count;
    }
    memmove(frames + right_count, frames + wrong_count,
            (size_t)(count - wrong_count) * sizeof *frames);
    memcpy(frames, right, (size_t)right_count * sizeof *frames);
    return count - wrong_count + right_count;
}
