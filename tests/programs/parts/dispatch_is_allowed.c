/* Exits with 0 if the kernel has Syscall User Dispatch. */
#include <sys/prctl.h>

int main(void)
{
    enum { SET_DISPATCH = 59, OFF = 0 };

    return prctl(SET_DISPATCH, OFF, 0L, 0L, 0L) != 0;
}
