/* How much was sampled, in a form that can be summed and still gives a share its margin.
 * docs/margins.md has the reasoning. */
#ifndef MODEL_AMOUNT_H
#define MODEL_AMOUNT_H

struct amount {
    double ns;
    double waiting_ns; /* the part of `ns` in which the thread did not run */
    double samples;
    double squares; /* the sum of the square of each sample's ns */
};

static inline void amount_add(struct amount *sum, struct amount more)
{
    sum->ns += more.ns;
    sum->waiting_ns += more.waiting_ns;
    sum->samples += more.samples;
    sum->squares += more.squares;
}

/* 0 for a share of nothing. */
static inline double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* The variance of the share (0 to 1) that `part` has of `whole`, if samples are independent. */
double amount_variance(struct amount part, struct amount whole);

/* The 95% margin of that share, in percentage points. */
double amount_margin(struct amount part, struct amount whole);

#endif
