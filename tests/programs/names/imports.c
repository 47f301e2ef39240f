/* Three calls through the PLT. Taking the address of one gives it another kind of stub. */
#include <stdio.h>
#include <stdlib.h>

int (*volatile taken)(const char *);

int main(void)
{
    taken = puts;
    puts(getenv("HOME"));
    abort();
}
