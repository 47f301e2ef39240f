#!/bin/bash
# The extra CPU time of real programs under each profiler, over a run with none.
# shellcheck source=tests/bench/pairs.sh
. "$(dirname "$0")/pairs.sh"

mapfile -t names < <(able floor sampler gperftools perf)

echo "slowdown at 1 ms, in points, and in microseconds for each sample taken"
for program in sqlite3 python3 xz cc1; do
    rounds "${REPEATS:-3}" $program plain "${names[@]}"
    for name in "${names[@]}"; do
        printf '  %-8s %-11s %s' $program "$name" "$(of $program plain "$name" %.1f '100 * (used / base - 1)')"
        if grep -qE "^plain $name .* [1-9][0-9]*$" "$program"?/rounds; then
            printf '; %s us' "$(of $program plain "$name" %.1f '1e6 * (used - base) / samples')"
        elif [ "$name" != floor ]; then
            printf '; it took no samples'
        fi
        echo
    done
done
