/* Built with AddressSanitizer, and has default options of its own, which hold. */
#include "target.h"

const char *__asan_default_options(void)
{
    return "detect_leaks=0:allocator_may_return_null=1:malloc_fill_byte=77";
}

BURN void burn_with_own_options(void)
{
    spin(0.2);
}

int main(void)
{
    char *const volatile fresh = malloc(8);

    CHECK(fresh && memchr(fresh, 77, 1));
    free(fresh);
    burn_with_own_options();
    return ok();
}
