/* The JDKs that the suites run: the system's, and others from the oldest to the newest that we
 * know. */
#ifndef SUPPORT_JDKS_H
#define SUPPORT_JDKS_H

#include <stdlib.h>

#include "support/runtimes.h"

enum { SYSTEMS, OLDEST, FIRST_WITH_VIRTUAL_THREADS, NEWEST, VERSIONS };

/* Sets $JAVA. */
static inline void use(int index)
{
    static const int versions[VERSIONS] = {
        [OLDEST] = 8, [FIRST_WITH_VIRTUAL_THREADS] = 21, [NEWEST] = 25};
    const int version = versions[index];

    setenv("JAVA",
           index == SYSTEMS ? "java"
                            : shell_output("folder=$($ROOT/.ci/conda-env jdk%d openjdk=%d) && "
                                           "printf %%s $folder/bin/java",
                                           version, version),
           1);
}

#endif
