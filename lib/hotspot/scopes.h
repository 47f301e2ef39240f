/* A compiled method's debug information: entries in the order of their addresses, each of which
 * says what was inlined there. Every call that can reach a safepoint has one at its return address.
 */
#ifndef HOTSPOT_SCOPES_H
#define HOTSPOT_SCOPES_H

#include "hotspot/code_cache.h"

enum { MAX_INLINED = 64 };

struct scope_layout {
    const struct hotspot *vm;
    /* Byte offsets, and a size. Each of an nmethod's is there only in some versions. */
    uintptr_t pc, scope, to_next;                   /* of a PcDesc */
    uintptr_t entries, dependencies, immutable;     /* of an nmethod */
    uintptr_t scopes, scopes_pointer, methods;      /* the same */
    uintptr_t data, mutable_data, relocation_bytes; /* of a CodeBlob */
    bool relocation_bytes_are_short;
};

/* Returns false if the JVM does not describe all that is needed. */
bool scopes_open(struct scope_layout *at, const struct hotspot *vm);

struct scopes {
    const struct scope_layout *at;
    uintptr_t entries, scopes, methods;
    size_t count; /* of entries, of which the last is only a sentinel */
};

struct scopes scopes_of(const struct scope_layout *at, struct blob method);

/* The first entry that is at this offset in the code, or after it; or `count`. */
size_t scopes_first_entry_from(const struct scopes *scopes, uintptr_t offset);

bool scopes_entry_is_at(const struct scopes *scopes, size_t entry, uintptr_t offset);

struct scope {
    uintptr_t method_slot; /* which points to the Method */
    int32_t bytecode_index;
};

/* Innermost first. Returns how many, which is 0 if the entry says nothing. */
int scopes_read(const struct scopes *scopes, size_t entry, struct scope found[static MAX_INLINED]);

#endif
