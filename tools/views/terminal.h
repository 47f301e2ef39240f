/* What stdout can show, and the pieces that the text views are made of. */
#ifndef VIEWS_TERMINAL_H
#define VIEWS_TERMINAL_H

#include "base/text.h"
#include "model/profile.h"

struct terminal {
    int columns, rows;
    bool has_colour;
    bool has_edge; /* the width is a real one, and not just a sensible one */
};

/* For a pipe or a file, it is a roomy terminal with no colour. $COLUMNS overrides the width. */
const struct terminal *terminal(void);

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_RED, STYLE_BLUE, STYLE_CYAN };

/* Prints any text safely, in no more than `columns`. Returns the columns used. */
int print_styled(enum style style, const char *text, int columns);

/* One of two spellings, by the locale. */
const char *glyph(const char *unicode, const char *ascii);

enum { PERCENT_COLUMNS = 7, SHARE_COLUMNS = PERCENT_COLUMNS + 8, VALUE_COLUMNS = 24 };

/* "  50.1%", in PERCENT_COLUMNS. */
void print_percent(double part, double whole);

/* "  50.1% ±1.0   ", in SHARE_COLUMNS. */
void print_share(struct amount part, struct amount whole);

/* " 256.00 MiB ±22.00 MiB  ", in VALUE_COLUMNS. Only events have such margins. */
void print_value(const struct metric *metric, struct amount part, struct amount whole);

/* A column, and its heading, that are there only if some of the whole was spent waiting. */
void print_waiting(struct amount part, struct amount whole);
const char *waiting_heading(struct amount whole);

/* As long as the fraction is of `columns`. */
void print_bar(double fraction, int columns);

/* A function's short name, coloured by its kind. Returns the columns used. */
int print_function(const struct function *function, int columns);

#endif
