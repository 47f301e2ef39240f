/* The JVM's text is in modified UTF-8, where a character past U+FFFF is two surrogates of three
 * bytes each. */
#ifndef HOTSPOT_TEXT_H
#define HOTSPOT_TEXT_H

#include "format/sink.h"

/* Adds it as UTF-8. Signal-safe. */
void java_text_add(struct sink *sink, struct bytes text);

#endif
