/* The machine code of some functions, and what was sampled in it. analysis/instruction_totals.h
 * finds the samples, symbols/disassembler.h adds the code, and views/assembly.h prints it. */
#ifndef MODEL_DISASSEMBLY_H
#define MODEL_DISASSEMBLY_H

#include "model/profile.h"

/* The samples at one address. A caller's is the last byte of its call. */
struct address_total {
    uint64_t address;
    uint32_t module;
    struct amount self;
    struct amount beneath; /* in what it calls, in the kernel or waiting; a stack counts once */
    const struct tally *last_counted;
};

typedef TABLE(struct address_total) address_totals;

/* Its ids are locations in the disassembly's `symbols`. */
struct instruction {
    uint64_t address;
    const char *text;
    uint32_t location;
    uint32_t target; /* of a direct jump or call; or 0 */
    struct amount self, beneath;
};

/* One symbol's instructions. A function has several if it was split, cloned or inlined. */
struct routine {
    const char *path; /* of its binary */
    uint64_t start, end;
    ARRAY(struct instruction) instructions;
    double value; /* self and beneath */
};

struct disassembly {
    struct profile symbols; /* it has no samples */
    ARRAY(struct routine) routines;
};

#endif
