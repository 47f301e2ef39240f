/* Time by address. */
#ifndef ANALYSIS_INSTRUCTION_TOTALS_H
#define ANALYSIS_INSTRUCTION_TOTALS_H

#include "model/disassembly.h"

/* The addresses in binaries at which a chosen function (a flag for each) was found, or code that
 * is inlined into one, in order of module and address. The caller frees them with table_free. */
address_totals address_totals_of(const struct profile *profile, const bool *chosen);

#endif
