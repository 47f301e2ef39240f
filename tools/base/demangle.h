/* From the linker's name for a piece of code to the programmer's. */
#ifndef BASE_DEMANGLE_H
#define BASE_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* The length of a symbol without its version (@GLIBC_2.2.5) and the suffixes that compilers give to
 * clones (.cold, .isra.0, .part.0 and so on). */
size_t symbol_stem_length(const char *symbol);

bool symbol_is_mangled(const char *symbol);
bool symbol_is_cxx(const char *symbol);

/* The C++, Rust or D name, to be freed by the caller; NULL if the symbol is none of these. */
char *symbol_demangle(const char *symbol);

#endif
