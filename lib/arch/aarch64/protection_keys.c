/* Permission overlays: POR_EL0 has four bits for each key, which allow access. */
#include "arch/arch.h"

#define POR_EL0 "s3_3_c10_c2_4"
#define HAS_OVERLAYS (UINT64_C(1) << 63) /* HWCAP2_POE, which older headers lack */
#define ALL_ALLOWED UINT64_C(0x77777777)

static HOT_DATA bool has_keys;

void arch_init(void)
{
    has_keys = getauxval(AT_HWCAP2) & HAS_OVERLAYS;
}

HOT void arch_restore_protection_keys(uint64_t rights)
{
    if (has_keys)
        __asm__ volatile("msr " POR_EL0 ", %0\n isb" : : "r"(rights) : "memory");
}

HOT uint64_t arch_open_protection_keys(void)
{
    uint64_t rights = 0;

    if (has_keys)
        __asm__ volatile("mrs %0, " POR_EL0 : "=r"(rights));
    arch_restore_protection_keys(ALL_ALLOWED);
    return rights;
}
