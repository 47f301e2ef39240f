/* `sampler annotate --asm`: instructions with their shares, among their source lines. */
#ifndef VIEWS_ASSEMBLY_H
#define VIEWS_ASSEMBLY_H

#include "model/disassembly.h"

/* Leaves out what is far from any instruction with `least_percent`, which is negative for the
 * default. Sources are also looked for in `folders`. */
void print_assembly(const struct profile *profile, struct disassembly *code, double least_percent,
                    const text_array *folders);

#endif
