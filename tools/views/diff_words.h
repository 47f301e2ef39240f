/* What is to be said of a comparison as a whole, in the words that every view of it uses. */
#ifndef VIEWS_DIFF_WORDS_H
#define VIEWS_DIFF_WORDS_H

#include "base/text.h"
#include "model/comparison.h"

/* Is it faster, by how much, and how sure is that? */
struct phrase diff_headline(const struct diff *diff);

/* Sentences on how to take that, in `arena`. The caller frees the array. */
text_array diff_remarks(const struct diff *diff, struct arena *arena);

#endif
