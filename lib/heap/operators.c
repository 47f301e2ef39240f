#include "heap/operators.h"

#include <dlfcn.h>

#include "heap/library.h"
#include "heap/sampler.h"
#include "lifecycle/linking/symbol_versions.h"

/* A form with fewer arguments ignores the rest. */
typedef void *new_call(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_call(void *block, uintptr_t second, uintptr_t third);

struct form {
    _Alignas(32) void *_Atomic next;
    const char *name;
    bool is_allocators;
};

extern NOT_EXPORTED struct form __start_forms[], __stop_forms[];

/* Only a weak reference can have been bound to a form that the program started without. */
static void *next_of(struct form *form, const char *fallback)
{
    if (__builtin_expect(!form->next, false)) {
        void *const found = dlsym(RTLD_NEXT, form->name);
        form->next = found ? found : dlsym(RTLD_DEFAULT, fallback);
    }
    return form->next;
}

static inline void *call_new(struct form *form, size_t size, uintptr_t second, uintptr_t third)
{
    new_call *const next = (new_call *)next_of(form, "malloc");

    return form->is_allocators ? HEAP_COUNT(next(size, second, third), size)
                               : next(size, second, third);
}

static inline void call_delete(struct form *form, void *block, uintptr_t second, uintptr_t third)
{
    if (form->is_allocators)
        heap_forget(block);
    ((delete_call *)next_of(form, "free"))(block, second, third);
}

#define FORM(symbol) static struct form form##symbol IN_TABLE("forms") = {.name = #symbol}

#define NEW(symbol)                                                                                \
    FORM(symbol);                                                                                  \
    EXPORTED void *symbol(size_t size, uintptr_t second, uintptr_t third)                          \
    {                                                                                              \
        return call_new(&form##symbol, size, second, third);                                       \
    }                                                                                              \
    new_call symbol

#define DELETE(symbol)                                                                             \
    FORM(symbol);                                                                                  \
    EXPORTED void symbol(void *block, uintptr_t second, uintptr_t third)                           \
    {                                                                                              \
        call_delete(&form##symbol, block, second, third);                                          \
    }                                                                                              \
    delete_call symbol

/* Each for one object and for an array, by what follows in the mangled name. */
#define NEWS(arguments)                                                                            \
    NEW(_Znw##arguments);                                                                          \
    NEW(_Zna##arguments)
#define DELETES(arguments)                                                                         \
    DELETE(_Zdl##arguments);                                                                       \
    DELETE(_Zda##arguments)

NEWS(m);
NEWS(mRKSt9nothrow_t);
NEWS(mSt11align_val_t);
NEWS(mSt11align_val_tRKSt9nothrow_t);
DELETES(Pv);
DELETES(Pvm);
DELETES(PvRKSt9nothrow_t);
DELETES(PvSt11align_val_t);
DELETES(PvmSt11align_val_t);
DELETES(PvSt11align_val_tRKSt9nothrow_t);

/* Other ways to free what malloc gave: C23's, jemalloc's and tcmalloc's. */
DELETE(free_sized);
DELETE(free_aligned_sized);
DELETE(dallocx);
DELETE(sdallocx);
DELETE(tc_free);
DELETE(tc_free_sized);

static bool is_unneeded(const char *name)
{
    for (const struct form *form = __start_forms; form < __stop_forms; form++) {
        if (strcmp(form->name, name) == 0)
            return !form->is_allocators;
    }
    return false;
}

/* A plug-in that brings the C++ library into a C program must be given that one's operators, which
 * RTLD_NEXT would not find. So ours are withdrawn unless they are needed. */
void operators_find_next(const void *allocator)
{
    const bool has_own = library_has_both(dlsym(RTLD_NEXT, form_Znwm.name), allocator);

    for (struct form *form = __start_forms; form < __stop_forms; form++) {
        if (!has_own && form->name[0] == '_')
            continue;
        form->next = dlsym(RTLD_NEXT, form->name);
        form->is_allocators = library_has_both(form->next, allocator);
    }
    (void)dlsym(RTLD_NEXT, "malloc"); /* which leaves nothing for dlerror to tell */
    symbol_versions_withdraw(is_unneeded);
}
