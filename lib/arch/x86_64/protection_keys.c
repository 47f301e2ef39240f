/* PKRU has two bits for each key, which deny access and writing. */
#include <cpuid.h>

#include "arch/arch.h"

static HOT_DATA bool has_keys;

/* Once, and early: a hypervisor traps the instruction, and the program may have it fault. */
void arch_init(void)
{
    unsigned unused, features = 0;

    __get_cpuid_count(7, 0, &unused, &unused, &features, &unused);
    has_keys = features & bit_OSPKE;
}

HOT void arch_restore_protection_keys(uint64_t rights)
{
    if (has_keys)
        __asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
}

HOT uint64_t arch_open_protection_keys(void)
{
    uint32_t rights = 0;

    if (has_keys)
        __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
    arch_restore_protection_keys(0);
    return rights;
}
