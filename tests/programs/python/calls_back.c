/* A library for Python to call, which calls Python back. */
static volatile int calls;

void outer_c(void (*callback)(void))
{
    callback();
    calls++;
}

void inner_c(void (*callback)(void))
{
    callback();
    calls--;
}
