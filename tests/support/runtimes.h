/* What the suites for Python, Java and Node.js share. */
#ifndef SUPPORT_RUNTIMES_H
#define SUPPORT_RUNTIMES_H

#include "support/profiled.h"

#define RECORD "sampler record -o test.prof "

/* Of the time in ./test.prof that passes the options, the share in stacks whose folded line matches
 * the expression. The files that tell functions of one name apart are left out. Fails the
 * test if there is no such time. */
double share_like(const char *options, const char *expression);

#endif
