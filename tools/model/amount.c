#include "model/amount.h"

#include <math.h>

double amount_variance(struct amount part, struct amount whole)
{
    if (whole.value <= 0)
        return 0;
    const double share = part.value / whole.value, rest = 1 - share;
    const double rest_squares = fmax(whole.squares - part.squares, 0);
    const double doubt = whole.in_step / Z_95;

    return (rest * rest * part.squares + share * share * rest_squares + doubt * doubt) /
           (whole.value * whole.value);
}

/* The distance to the farther end of Wilson's interval, which stays honest near 0% and 100%. */
double amount_margin(struct amount part, struct amount whole)
{
    if (whole.value <= 0)
        return 0;
    const double pull = Z_95 * Z_95 * fmax(whole.squares / whole.value, whole.grain) / whole.value;
    const double half_width = sqrt(Z_95 * Z_95 * amount_variance(part, whole) + pull * pull / 4);
    const double shift = pull * fabs(0.5 - part.value / whole.value);

    return 100 * (half_width + shift) / (1 + pull);
}

/* Likewise, of the score interval for a Poisson sum. It covers what had no sample by chance. */
double amount_value_margin(struct amount part, struct amount whole)
{
    const double pull = Z_95 * Z_95 * (part.samples > 0 ? part.grain : whole.grain) / 2;

    return pull + sqrt(Z_95 * Z_95 * part.squares + pull * pull);
}
