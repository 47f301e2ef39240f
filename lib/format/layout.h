/* The order of each record's fields on disk, for the encoder and the decoder alone. */
#ifndef FORMAT_LAYOUT_H
#define FORMAT_LAYOUT_H

#include "format/records.h"

enum field_kind { FIELD_END, FIELD_NUMBER, FIELD_BYTES };

struct field {
    uint8_t kind;   /* enum field_kind */
    uint8_t offset; /* in struct record */
};

/* The fields of a type, up to FIELD_END. NULL for samples, nodes and unknown types. */
const struct field *layout_of(uint64_t type);

/* A sample starts with these bits, which say what differs from the sample before it. */
enum {
    CHANGED_KIND = 1, /* flags and clock */
    CHANGED_THREAD = 2,
    CHANGED_WEIGHT = 4,
    CHANGED_LABELS = 8,
    CHANGED_BITS = 4, /* above them: how many new nodes follow */
};

enum { KIND_CLOCK_BITS = 3, NS_PER_STORED_UNIT = 1000 };

#endif
