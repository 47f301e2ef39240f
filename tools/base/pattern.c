#include "base/pattern.h"

#include <locale.h>

bool pattern_compile(regex_t *compiled, const char *pattern, int flags)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), users = uselocale(plain);
    const bool ok = regcomp(compiled, pattern, REG_EXTENDED | flags) == 0;

    uselocale(users);
    if (plain)
        freelocale(plain);
    return ok;
}
