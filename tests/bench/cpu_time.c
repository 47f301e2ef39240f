/* Runs a command, and writes the CPU seconds that it and its children used to a file.
 *
 *     cpu_time FILE COMMAND...
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct rusage usage;
    int status = 0;

    if (argc < 3)
        return 2;
    if (fork() == 0) {
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    FILE *file = wait4(-1, &status, 0, &usage) > 0 && status == 0 ? fopen(argv[1], "w") : NULL;
    if (!file)
        return 1;
    fprintf(file, "%.6f\n",
            (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
    return fclose(file) != 0;
}
