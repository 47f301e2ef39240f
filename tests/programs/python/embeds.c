/* Runs Python code in a libpython that it opens by itself, once it has been sampled for a while.
 *     embeds LIBRARY CODE */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

static __attribute__((noinline)) int run_script(void *python, const char *code)
{
    void (*initialize)(void) = (void (*)(void))dlsym(python, "Py_Initialize");
    int (*run)(const char *) = (int (*)(const char *))dlsym(python, "PyRun_SimpleString");
    int (*finalize)(void) = (int (*)(void))dlsym(python, "Py_FinalizeEx");

    initialize();
    return run(code) != 0 || finalize() != 0;
}

static void burn_natively(void)
{
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
        continue;
}

int main(int count, char **words)
{
    burn_natively();
    void *python = count == 3 ? dlopen(words[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (!python) {
        fprintf(stderr, "%s\n", dlerror());
        return 2;
    }
    const int status = run_script(python, words[2]);
    dlclose(python);
    burn_natively();
    return status;
}
