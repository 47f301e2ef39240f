/* Each by_* function allocates 3 MiB with one form of new, and keeps 1 MiB. It is built as a
 * program, and as a plug-in that brings the C++ library with it. */
#include <cstdint>
#include <new>

namespace
{

constexpr std::size_t MIB = 1 << 20;
constexpr std::align_val_t WIDE{256};

void *volatile sink;
int handler_calls;

void give_up()
{
    handler_calls++;
    std::set_new_handler(nullptr);
}

bool fails_as_it_should()
{
    const volatile std::size_t too_much = SIZE_MAX / 4;

    std::set_new_handler(give_up);
    try {
        sink = operator new(too_much);
    } catch (const std::bad_alloc &) {
        return handler_calls == 1 && !operator new(too_much, std::nothrow);
    }
    return false;
}

} // namespace

#define FORM(name, allocation, release)                                                            \
    extern "C" __attribute__((noipa)) void name()                                                  \
    {                                                                                              \
        std::size_t size = 2 * MIB;                                                                \
        sink = allocation;                                                                         \
        release;                                                                                   \
        size = MIB;                                                                                \
        sink = allocation;                                                                         \
    }

FORM(by_new, operator new(size), operator delete(sink))
FORM(by_array, operator new[](size), operator delete[](sink))
FORM(by_nothrow, operator new(size, std::nothrow), operator delete(sink, std::nothrow))
FORM(by_aligned, operator new(size, WIDE), operator delete(sink, WIDE))
#ifdef __cpp_sized_deallocation
FORM(by_sized, operator new(size), operator delete(sink, size))
#else
FORM(by_sized, operator new(size), operator delete(sink))
#endif

extern "C" int use_every_form()
{
    by_new();
    by_array();
    by_nothrow();
    by_aligned();
    by_sized();
    return !fails_as_it_should();
}

int main()
{
    return use_every_form();
}
