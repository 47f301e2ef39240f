/* AddressSanitizer refuses to run unless it is the first library. It need not be: what we wrap is
 * passed on to it. */
#include <link.h>
#include <unistd.h>

#include "lifecycle/linking/next.h"
#include "lifecycle/load.h"
#include "signal/base/text.h"

EXPORTED const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

typedef int object_visitor(struct dl_phdr_info *object, size_t size, void *argument);

struct listing {
    object_visitor *visit;
    void *argument;
};

static int visit_unless_ours(struct dl_phdr_info *object, size_t size, void *argument)
{
    extern const char __ehdr_start[] NOT_EXPORTED;
    const struct listing *listing = argument;

    return object->dlpi_addr == (uintptr_t)__ehdr_start || text_names_our_library(object->dlpi_name)
               ? 0
               : listing->visit(object, size, listing->argument);
}

static NOT_INLINED int list_others(object_visitor *visit, void *argument)
{
    return NEXT(dl_iterate_phdr)(visit_unless_ours, &(struct listing){visit, argument});
}

/* A program that has its own default options was built with the sanitizer, which then starts before
 * libc has set `environ`. This ends in a jump, since glibc lists the caller's namespace. */
EXPORTED int dl_iterate_phdr(object_visitor *visit, void *argument)
{
    return (environ || library_is_loaded() ? NEXT(dl_iterate_phdr) : list_others)(visit, argument);
}
