/* Shortens a C++, Rust or D name that is only text. The demanglers of Rust and D build no tree, and
 * folded stacks and some debug data have no symbols. */
#ifndef MODEL_NAME_TEXT_H
#define MODEL_NAME_TEXT_H

#include "format/sink.h"

enum name_parts { WITH_TEMPLATE_ARGUMENTS = 1, WITH_PARAMETERS = 2 };

/* Writes the qualified name, the `parts` that are wanted, and whatever follows the name, such as
 * "_[k]" or " (a.cc:12)". Fails if the text has no such form. */
bool name_text_shorten(struct sink *out, const char *text, unsigned parts);

#endif
