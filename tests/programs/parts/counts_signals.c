/* counts_signals NUMBER [group | parent | apart]: writes its pid to `ready`, waits for the signal,
 * and prints how many came. It may first send one itself, or leave its
 * process group. */
#include "targets/target.h"

static volatile sig_atomic_t count;

static void on_signal(int number)
{
    (void)number;
    count++;
}

int main(int argc, char **argv)
{
    const int number = atoi(argv[1]);
    const char *mode = argc > 2 ? argv[2] : "";

    handle_signal(number, on_signal, 0);
    if (strcmp(mode, "apart") == 0)
        setpgid(0, 0);
    FILE *ready = fopen("starting", "w");
    CHECK(ready && fprintf(ready, "%d\n", getpid()) > 0 && fclose(ready) == 0);
    CHECK(rename("starting", "ready") == 0);
    if (strcmp(mode, "group") == 0 || strcmp(mode, "parent") == 0)
        CHECK(kill(*mode == 'g' ? 0 : getppid(), number) == 0);
    for (int waits = 0; !count && strcmp(mode, "parent") != 0 && waits < 2000; waits++)
        usleep(10000);
    /* Only time shows that no second one comes. */
    for (int waits = 0; waits < 20; waits++)
        usleep(10000);
    printf("%d\n", count);
    return 0;
}
