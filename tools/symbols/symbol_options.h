/* Where the user says that binaries may be found. */
#ifndef SYMBOLS_SYMBOL_OPTIONS_H
#define SYMBOLS_SYMBOL_OPTIONS_H

#include <stdbool.h>

#include "base/memory.h"

struct symbol_options {
    text_array folders; /* searched for binaries and debug files, besides the usual places */
    bool may_download;  /* from the servers in $DEBUGINFOD_URLS */
};

#endif
