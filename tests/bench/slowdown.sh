#!/bin/bash
# The extra CPU time of real programs under sampler, over an empty handler on the same clock.
# shellcheck source=tests/bench/pairs.sh
. "$(dirname "$0")/pairs.sh"

echo "slowdown at 1 ms over the empty handler, in points; python3 is sampled with its frames"
[ -n "$(able floor)" ] || exit 0
for program in sqlite3 python3 xz cc1; do
    rounds "${REPEATS:-10}" $program floor sampler
    printf '  %-8s %s\n' $program "$(of $program floor sampler %.2f '100 * (used / base - 1)')"
done
