/* Built with AddressSanitizer, and has default options of its own, which hold. */
#include "host.h"

const char *__asan_default_options(void)
{
    return "detect_leaks=0:allocator_may_return_null=1:malloc_fill_byte=77";
}

BURN void burn_with_own_options(void)
{
    spin(0.15);
}

int main(void)
{
    const volatile char *const fresh = malloc(8);

    CHECK(fresh && *fresh == 77);
    burn_with_own_options();
    return ok();
}
