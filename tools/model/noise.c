#include "model/noise.h"

#include <math.h>

static const double AMPLE_FREEDOM = 1e6, LEAST_FREEDOM = 2;

/* Slices that are less alike than this are taken to be independent. */
static const double NOTABLE_CORRELATION = 0.3;

enum { FEWEST_SLICES = 3 };

/* What is left if samples are independent. Agresti and Caffo's two extra samples keep it above 0.
 */
static double sampling_variance(const struct profile *profile, double share)
{
    const double samples = profile->total.ns * profile->total.ns / profile->total.squares;
    const double pulled = (share * samples + 1) / (samples + 2);

    return pulled * (1 - pulled) / (samples + 2);
}

static double sum_of_products(const double *values, int count, int lag)
{
    double sum = 0;

    for (int i = lag; i < count; i++)
        sum += values[i] * values[i - lag];
    return sum;
}

/* How many neighbouring slices it takes to say as much as one independent slice. */
static double correlation_length(const double *residuals, int count)
{
    const double squares = sum_of_products(residuals, count, 0);
    double length = 1;

    for (int lag = 1; lag < count / 2 && squares > 0; lag++) {
        const double correlation = sum_of_products(residuals, count, lag) / squares;
        if (correlation < NOTABLE_CORRELATION)
            break;
        length += 2 * correlation;
    }
    return length;
}

struct estimate noise_estimate(const struct profile *profile, const struct series *part,
                               const struct series *whole)
{
    double share = 0, residuals[MAX_SLICES];
    int count = 0;

    for (int i = 0; i < MAX_SLICES; i++)
        share += part->ns[i] / profile->total.ns;
    for (int i = 0; i < MAX_SLICES; i++) {
        if (whole->ns[i] > 0)
            residuals[count++] = (part->ns[i] - share * whole->ns[i]) / profile->total.ns;
    }
    const struct estimate floor = {share, sampling_variance(profile, share), AMPLE_FREEDOM};
    if (count < FEWEST_SLICES || (profile->has_untimed_samples && !profile->slices_are_files))
        return floor;

    const double length = correlation_length(residuals, count);
    const double variance = length * sum_of_products(residuals, count, 0) * count / (count - 1);
    return (struct estimate){share, fmax(variance, floor.variance), (count - 1) / length};
}

double noise_normal_quantile(double chance)
{
    double low = 0, high = 10;

    while (high - low > 1e-6) {
        const double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) > chance ? &low : &high) = middle;
    }
    return high;
}

/* Welch's test, with Peizer and Pratt's approximation to Student's quantile. */
double noise_limit(struct estimate a, struct estimate b, double deviations)
{
    const double variance = a.variance + b.variance;
    const double freedom = fmax(LEAST_FREEDOM, variance * variance /
                                                   (a.variance * a.variance / a.freedom +
                                                    b.variance * b.variance / b.freedom));
    const double stretch = (freedom - 5.0 / 6) / pow(freedom - 2.0 / 3 + 0.1 / freedom, 2);

    return sqrt(variance * freedom * expm1(deviations * deviations * stretch));
}
