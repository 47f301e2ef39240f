/* How much was sampled, in a form that can be summed and still gives a share its margin.
 * docs/reading.md has the reasoning. */
#ifndef MODEL_AMOUNT_H
#define MODEL_AMOUNT_H

#define Z_95 1.959964

struct amount {
    double value;   /* in the unit of the profile's metric */
    double waiting; /* the part of `value` in which the thread did not run */
    double samples;
    double squares; /* the variance of `value`: for time, the sum of each sample's square */
    double in_step; /* the part of `value` whose samples may all have met one point of a cycle */
    double grain;   /* of events: the most that one more sample could stand for by chance */
};

static inline void amount_add(struct amount *sum, struct amount more)
{
    sum->value += more.value;
    sum->waiting += more.waiting;
    sum->samples += more.samples;
    sum->squares += more.squares;
    sum->in_step += more.in_step;
    sum->grain = sum->grain > more.grain ? sum->grain : more.grain;
}

/* 0 for a share of nothing. */
static inline double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* The variance of the share (0 to 1) that `part` has of `whole`, if samples are independent
 * but for those in step, whose time may belong anywhere. */
double amount_variance(struct amount part, struct amount whole);

/* Half the 95% confidence interval of that share, in percentage points. */
double amount_margin(struct amount part, struct amount whole);

/* The same for the value of a part of the events, in their unit. */
double amount_value_margin(struct amount part, struct amount whole);

#endif
