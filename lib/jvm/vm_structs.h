/* The JVM that the agent is in, as hotspot/structs.h describes it. */
#ifndef JVM_VM_STRUCTS_H
#define JVM_VM_STRUCTS_H

#include "hotspot/structs.h"

extern struct hotspot own_vm;

/* `code` is any address in the JVM's library. Returns false if it is not a HotSpot that we know,
 * and then nothing else here may be called. */
bool vm_open(const void *code);

/* Something that the library exports, or NULL. */
void *vm_symbol(const char *name);

static inline int vm_major_version(void)
{
    return own_vm.version;
}

static inline uintptr_t vm_field(const char *type, const char *name)
{
    return hotspot_field(&own_vm, type, name);
}

static inline uintptr_t vm_size(const char *type)
{
    return hotspot_size(&own_vm, type);
}

/* A static field that is listed only in the table for the Graal compiler, or NULL. */
void *vm_jvmci_field(const char *name);

/* Turns a -XX option on, unless the user has set it. */
void vm_default_to_on(const char *option);

#endif
