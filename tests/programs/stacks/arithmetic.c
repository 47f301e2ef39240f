/* Work for GMP, most of whose time goes to assembly with no unwind data. */
#include <gmp.h>
#include <stdlib.h>
#include <time.h>

static void calculate(unsigned long size)
{
    mpz_t a, b, c;

    mpz_inits(a, b, c, NULL);
    mpz_ui_pow_ui(a, 3, 5 * size);
    mpz_ui_pow_ui(b, 7, 2 * size);
    mpz_mul(c, a, b);
    mpz_add_ui(c, c, 11);
    mpz_tdiv_qr(c, a, c, b);
    mpz_gcd(a, c, b);
    mpz_sqrt(a, c);
    free(mpz_get_str(NULL, 10, c));
    mpz_clears(a, b, c, NULL);
}

void arithmetic(void)
{
    calculate(20);
    calculate(300);
}

int main(void)
{
    for (unsigned long size = 1; clock() < CLOCKS_PER_SEC; size = size * 7 % 20011)
        calculate(size);
}
