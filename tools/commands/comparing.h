/* What `diff` and `compare` share: their options, and the way from two operands to an answer. */
#ifndef COMMANDS_COMPARING_H
#define COMMANDS_COMPARING_H

#include "commands/command.h"
#include "compare/comparison.h"

extern const struct option comparing_options[];

struct diff_request {
    const char *titles[SIDES];
    enum quantity quantity;
    struct diff_options options;
    double least_percent;
    double most_points; /* of the gate on shares; infinite if there is none */
};

/* There must be two operands, which become the titles. */
bool diff_request_parse(struct diff_request *request, const struct arguments *arguments);

/* Reads the profiles that the operands name, shows the diff, and gives the exit status. */
int diff_request_answer(const struct diff_request *request, const struct arguments *arguments);

#endif
