/* Runs Python code in an interpreter that is linked into it.
 *     links CODE */
#include <Python.h>

static __attribute__((noinline)) int run_script(const char *code)
{
    return PyRun_SimpleString(code) != 0;
}

int main(int count, char **words)
{
    Py_Initialize();
    return count != 2 || run_script(words[1]) || Py_FinalizeEx() != 0;
}
