/* A JVM that is not HotSpot but exports the same functions, as OpenJ9 does; and, with -DLAUNCHER,
 * a program that runs it. Any use of its JNIEnv or of its walker is fatal. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void *JVM_FindLoadedClass(void *environment, void *loader, void *name);

#ifdef LAUNCHER
int main(void)
{
    char name;

    if (JVM_FindLoadedClass(NULL, NULL, &name) != &name)
        return 1;
    while (clock() < CLOCKS_PER_SEC / 10)
        continue;
    puts("ok");
}
#else
void AsyncGetCallTrace(void)
{
    abort();
}

void *JVM_FindLoadedClass(void *environment, void *loader, void *name)
{
    (void)environment, (void)loader;
    return name;
}
#endif
