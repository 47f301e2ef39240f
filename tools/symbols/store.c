#include "symbols/store.h"

void store_keep_program(const char *path)
{
    (void)path;
}
