/* Finds the code around sampled addresses, in the binary that was recorded, and symbolizes it. */
#ifndef SYMBOLS_DISASSEMBLER_H
#define SYMBOLS_DISASSEMBLER_H

#include "model/disassembly.h"
#include "symbols/symbol_options.h"

/* `totals` are in order of module and address. Whatever the result, the caller frees `code`. */
bool disassemble_around(struct disassembly *code, const struct profile *profile,
                        const address_totals *totals, const struct symbol_options *options);
void disassembly_free(struct disassembly *code);

#endif
