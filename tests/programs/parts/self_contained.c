/* A library with each kind of thing that has to be set up as it is loaded. */
int imported(int number);

enum { COUNT = 200 };

static int numbers[COUNT] = {[7] = 7, [COUNT - 1] = 30};
static int *volatile pointers[COUNT] = {[0 ... COUNT - 2] = &numbers[7], &numbers[COUNT - 1]};
static volatile int zeroes[10000];
int (*volatile stored_import)(int) = imported;

int sum_of_zeroes(void)
{
    int sum = 0;

    for (int i = 0; i < 10000; i++)
        sum |= zeroes[i];
    return sum;
}

int sum_of_everything(void)
{
    int sum = sum_of_zeroes() + imported(1000) + stored_import(10000);

    for (int i = 0; i < COUNT; i++)
        sum += *pointers[i];
    return sum;
}
