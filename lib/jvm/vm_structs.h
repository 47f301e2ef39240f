/* The tables in which HotSpot describes its own structures, for debuggers. No other JVM has them.
 */
#ifndef JVM_VM_STRUCTS_H
#define JVM_VM_STRUCTS_H

#include <stdbool.h>
#include <stdint.h>

/* `code` is any address in the JVM's library. Returns false if it is not a HotSpot that we know,
 * and then nothing else here may be called. */
bool vm_open(const void *code);

/* Something that the library exports, or NULL. */
void *vm_symbol(const char *name);

/* 8 for JDK 8. */
int vm_major_version(void);

/* The offset of a field, the address of a static one, and the size of a type; or VM_LACKS. */
#define VM_LACKS UINTPTR_MAX
uintptr_t vm_field(const char *type, const char *name);
uintptr_t vm_size(const char *type);
bool vm_field_is(const char *type, const char *name, const char *declared_as);

#define VM_FIELD(type, object, offset) (*(type const *)((object) + (offset)))

/* Reads a number in HotSpot's UNSIGNED5, and moves past it. Signal-safe. */
uint32_t vm_take_packed(const uint8_t **next);

/* A static field that is listed only in the table for the Graal compiler, or NULL. */
void *vm_jvmci_field(const char *name);

/* Turns a -XX option on, unless the user has set it. */
void vm_default_to_on(const char *option);

#endif
