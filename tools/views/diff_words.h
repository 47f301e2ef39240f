/* What is to be said of a comparison as a whole, in the words that every view of it uses. */
#ifndef VIEWS_DIFF_WORDS_H
#define VIEWS_DIFF_WORDS_H

#include "base/text.h"
#include "compare/comparison.h"

/* Is it faster, by how much, and how sure is that? The text is in `arena`. */
const char *diff_headline(const struct diff *diff, struct arena *arena);

/* Sentences on how to take that, in `arena`. The caller frees the array. */
text_array diff_remarks(const struct diff *diff, struct arena *arena);

/* "after/run-3.prof took 4.0 times as long as ...", for a diff that has a spike. */
const char *diff_spike_words(const struct diff *diff, struct arena *arena);

#endif
