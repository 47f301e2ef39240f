#include "support/runtimes.h"

#include <stdlib.h>

double share_like(const char *options, const char *expression)
{
    return strtod(
        shell_output("sampler export --format folded %s test.prof | awk -v like='%s' "
                     "'{ all += $NF; gsub(/ [(][^ ;()]*[)]/, \"\") } $0 ~ like { some += $NF } "
                     "END { if (!all) exit 1; print some / all }'",
                     options, expression),
        NULL);
}
