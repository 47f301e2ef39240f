#!/bin/bash
# The extra CPU time of real programs under sampler: over an empty handler on the same clock, and over
# no profiler, with perf events and without. NAMES picks the programs, and ROWS the comparisons.
# shellcheck source=tests/bench/pairs.sh
. "$(dirname "$0")/pairs.sh"

under[sampler_10ms]="${under[sampler]/sampler.prof/sampler_10ms.prof} SAMPLER_INTERVAL=10ms"
under[no_perf_10ms]="${under[no_perf]/no_perf.prof/no_perf_10ms.prof} SAMPLER_INTERVAL=10ms"

declare -A title=(
    [floor:sampler]="at 1 ms, over the empty handler"
    [plain:sampler]="at 1 ms"
    [filtered:no_perf]="at 1 ms, perf events denied"
    [plain:sampler_10ms]="at 10 ms"
    [filtered:no_perf_10ms]="at 10 ms, perf events denied"
)
rows="filtered:no_perf filtered:no_perf_10ms"
[ -z "$(able floor)" ] || rows="floor:sampler plain:sampler plain:sampler_10ms $rows"

for row in ${ROWS:-$rows}; do
    echo "extra CPU time in percent ${title[$row]}"
    for program in ${NAMES:-lua sqlite3 xz python3 cc1}; do
        rounds "${REPEATS:-10}" "$program" "${row%:*}" "${row#*:}"
        printf '  %-8s %-24s %s samples a second\n' "$program" \
            "$(of "$program" "${row%:*}" "${row#*:}" %.2f '100 * (used / base - 1)')" \
            "$(of "$program" "${row%:*}" "${row#*:}" %.0f 'samples / used')"
    done
done
