#include "compare/noise.h"

#include <math.h>

/* The chance that two runs of one program show any real change at all. */
static const double FALSE_ALARM_CHANCE = 0.01;

static const double LEAST_FREEDOM = 2, MOST_IMBALANCE = 1.4;

/* Slices that are less alike than this are taken to be independent. */
static const double NOTABLE_CORRELATION = 0.3;

enum { FEWEST_SLICES = 3, SLOW_WAVES = 6, PHASE_EDGES = 2, PATTERN_FREEDOM = 12 };

/* What each place has beyond the part that the ratio gives it, as a fraction of the whole. */
struct residuals {
    double ratio, values[MAX_SLICES];
    int count;
};

static struct residuals residuals_of(const struct series *part, const struct series *whole)
{
    struct residuals residuals; /* not zeroed: a diff makes millions, of a few values each */

    residuals.ratio = whole->sum.value > 0 ? part->sum.value / whole->sum.value : 0;
    residuals.count = 0;
    for (size_t i = 0; i < whole->places; i++) {
        if (whole->value[i] > 0)
            residuals.values[residuals.count++] =
                (part->value[i] - residuals.ratio * whole->value[i]) / whole->sum.value;
    }
    return residuals;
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

static struct estimate estimate_of(const struct residuals *residuals, int fewest, double length)
{
    const int count = residuals->count;

    if (count < fewest)
        return (struct estimate){residuals->ratio, 0, AMPLE_FREEDOM};
    return (struct estimate){residuals->ratio,
                             length * sum_of_products(residuals->values, count, 0) * count /
                                 (count - 1),
                             (count - 1) / length};
}

struct estimate noise_between_runs(const struct series *part, const struct series *whole)
{
    const struct residuals residuals = residuals_of(part, whole);

    return estimate_of(&residuals, 2, 1);
}

struct estimate noise_between_slices(const struct series *part, const struct series *whole)
{
    const struct residuals residuals = residuals_of(part, whole);

    return estimate_of(&residuals, FEWEST_SLICES,
                       correlation_length(residuals.values, residuals.count));
}

/* From the differences between neighbours (von Neumann), but for the start and end of a phase. */
static double variance_of_steps(const struct residuals *residuals)
{
    double sum = 0, largest = 0, second = 0;

    for (int i = 1; i < residuals->count; i++) {
        const double square = pow(residuals->values[i] - residuals->values[i - 1], 2);
        sum += square;
        second = fmax(second, fmin(largest, square));
        largest = fmax(largest, square);
    }
    return fmax(0, sum - largest - second) / 2 * residuals->count /
           (residuals->count - 1 - PHASE_EDGES);
}

/* Every function of a profile asks for the same ones. */
static double cosine_of(int wave, int place, int count)
{
    static double cosines[SLOW_WAVES][MAX_SLICES];
    static int known_count;

    for (int i = 0; count != known_count && i < SLOW_WAVES * count; i++) {
        const int row = i / count, column = i % count;
        cosines[row][column] = cos(M_PI * (row + 1) * (column + 0.5) / count);
    }
    known_count = count;
    return cosines[wave - 1][place];
}

/* From the slowest terms of the cosine transform, in which regular rounds cancel out. */
static double variance_of_slow_waves(const struct residuals *residuals)
{
    double sum = 0;

    for (int wave = 1; wave <= SLOW_WAVES; wave++) {
        double term = 0;
        for (int i = 0; i < residuals->count; i++)
            term += residuals->values[i] * cosine_of(wave, i, residuals->count);
        sum += 2 * term * term;
    }
    return sum / SLOW_WAVES;
}

/* Chance shows in both measures, and a pattern in only one. */
struct estimate noise_beyond_pattern(const struct series *part, const struct series *whole)
{
    const struct residuals residuals = residuals_of(part, whole);

    if (residuals.count <= SLOW_WAVES || part->sum.value == 0)
        return (struct estimate){residuals.ratio, 0, AMPLE_FREEDOM};
    return (struct estimate){
        residuals.ratio, fmin(variance_of_steps(&residuals), variance_of_slow_waves(&residuals)),
        PATTERN_FREEDOM};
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

double noise_deviations_among(double figures)
{
    return noise_normal_quantile(FALSE_ALARM_CHANCE / fmax(1, figures));
}

/* Peizer and Pratt's approximation, which holds from two degrees of freedom. */
static double student_quantile(double freedom, double deviations)
{
    const double stretch = (freedom - 5.0 / 6) / pow(freedom - 2.0 / 3 + 0.1 / freedom, 2);

    return sqrt(freedom * expm1(deviations * deviations * stretch));
}

/* With one degree it is Cauchy's distribution, and up to two it is interpolated. */
static double student_quantile_of_few(double freedom, double chance)
{
    const double usual = student_quantile(fmax(2, freedom), noise_normal_quantile(chance));

    return freedom >= 2 ? usual : usual * pow(tan(M_PI_2 * (1 - chance)) / usual, 2 / freedom - 1);
}

static double welch_freedom(struct estimate a, struct estimate b)
{
    return pow(a.variance + b.variance, 2) /
           (a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom);
}

double noise_limit(struct estimate a, struct estimate b, double deviations)
{
    const double variance = a.variance + b.variance;

    return variance == 0
               ? 0
               : sqrt(variance) *
                     student_quantile(fmax(LEAST_FREEDOM, welch_freedom(a, b)), deviations);
}

double noise_limit_of_mean(struct estimate mean, double chance)
{
    return sqrt(mean.variance) * student_quantile_of_few(mean.freedom, chance);
}

/* Welch's test is too bold when one side has far fewer runs. Banerjee's never is. */
double noise_limit_of_means(struct estimate a, struct estimate b, double chance)
{
    const double variance = a.variance + b.variance;

    if (variance == 0)
        return 0;
    if (fmax(a.freedom, b.freedom) <= MOST_IMBALANCE * fmin(a.freedom, b.freedom))
        return sqrt(variance) * student_quantile_of_few(welch_freedom(a, b), chance);
    return hypot(noise_limit_of_mean(a, chance), noise_limit_of_mean(b, chance));
}
