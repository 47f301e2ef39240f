#!/bin/bash
# Memory, lost samples, the wall clock's cost at rest, and the size of the file.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

# extra_kb THREADS
extra_kb() {
    local with without
    with=$(SAMPLER_INTERVAL=100us ${under[sampler]} "$WORKLOADS/crowd" busy "$1" 5 | field touched_kb)
    without=$("$WORKLOADS/crowd" busy "$1" 0.5 | field touched_kb)
    echo $((with - without))
}

echo "memory touched with busy threads at 100 us, and samples lost"
for threads in 1 64; do
    kb=$(extra_kb $threads)
    sampler report --json sampler.prof 2>/dev/null >report.json
    echo "  $threads threads: $kb KB; $(field lost_samples <report.json) lost of $(field samples <report.json)"
done

echo "the wall clock with 1,000 idle threads, in percent of a processor"
for _ in 1 2 3; do
    SAMPLER_CLOCK=wall ${under[sampler]} "$WORKLOADS/crowd" idle 1000 5 | field cpu_percent
done | spread %.2f | sed 's/.*/  &\n/'

echo "bytes on disk per sample"
"$REAL" prepare
for name in $(able sampler no_perf gperftools perf); do
    for program in $("$REAL" list); do
        # shellcheck disable=SC2086 # a list of words
        "$REAL" "$program" ${under[$name]} >/dev/null 2>"$name.log"
        echo "$program $(stat -c %s "$name.prof") $(samples_in "$name" || true)"
    done | awk -v name="$name" '$3 > 0 { bytes += $2; samples += $3; each = each sprintf(" %s %.1f", $1, $2 / $3) }
        END { printf "  %-11s %.1f over all:%s\n", name, bytes / samples, each }'
done
