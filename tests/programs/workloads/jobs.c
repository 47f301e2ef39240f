/* Fixed amounts of unlike work, which a busy machine slows unequally. Each of the five jobs is
 * about a fifth of the run. jobs [PARSE [ALL]]      scales the work of parse, and of all five */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "workloads/truth.h"

enum { ROUNDS = 10, TABLE_SIZE = 1 << 19, LIST_SIZE = 4096 };

static unsigned table[TABLE_SIZE], list[LIST_SIZE];
static volatile double sink;

FRAME static void parse(double scale)
{
    compute((long)(scale * 4.4e6));
}

FRAME static void look_up(double scale)
{
    unsigned at = 1;

    for (long i = (long)(scale * 1.2e5); i > 0; i--)
        at = (at * 1664525 + 1013904223 + table[at % TABLE_SIZE]++) >> 3;
}

static int by_value(const void *a, const void *b)
{
    return (*(const unsigned *)a > *(const unsigned *)b) -
           (*(const unsigned *)a < *(const unsigned *)b);
}

FRAME static void sort(double scale)
{
    unsigned value = 1;

    for (long left = (long)(scale * 16); left > 0; left--) {
        for (int i = 0; i < LIST_SIZE; i++)
            list[i] = value = value * 1664525 + 1013904223;
        qsort(list, LIST_SIZE, sizeof *list, by_value);
    }
}

FRAME static void solve(double scale)
{
    double x = 1;

    for (long i = (long)(scale * 1e6); i > 0; i--)
        x = 1 + 1 / x;
    sink = x;
}

FRAME static void load(double scale)
{
    const int zero = open("/dev/zero", O_RDONLY);

    for (long i = (long)(scale * 1e4); i > 0; i--)
        sink = (double)read(zero, list, sizeof list);
    close(zero);
}

int main(int count, char **words)
{
    const double of_parse = count > 1 ? atof(words[1]) : 1, all = count > 2 ? atof(words[2]) : 1;

    for (int round = 0; round < ROUNDS; round++) {
        load(all);
        parse(all * of_parse);
        look_up(all);
        sort(all);
        solve(all);
    }
    return 0;
}
