#!/bin/bash
# The time that sampling steals from a spinning program, drain and ticks included, over what the
# machine steals anyway. The variants take turns on one processor, so they share its every mood.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

# stolen NAME DEPTH MICROSECONDS: in percent of the 3 s, of which it has a third.
stolen() {
    # shellcheck disable=SC2086 # a list of words
    FLOOR_PERIOD_NS=${3}000 SAMPLER_INTERVAL=${3}us taskset -c "${PROCESSORS[0]}" ${under[$1]} "$WORKLOADS/pause" "$2" 3 |
        field stolen_percent >"$1.stolen"
}

echo "time stolen per sample, as a multiple of an empty handler's on the same clock"
[ -n "$(able floor)" ] || exit 0
for setting in "32 1000" "32 100" "256 1000" "256 100"; do
    read -r depth interval <<<"$setting"
    for _ in $(seq "${REPEATS:-15}"); do
        for name in plain floor sampler; do spawn stolen $name "$depth" "$interval"; done
        await
        echo "$(cat {plain,floor,sampler}.stolen | xargs) $(samples_in sampler)"
    done | awk -v interval="$interval" '{
        floor = ($2 - $1) * 3e4 / (1e6 / interval); print ($3 - $1) * 3e4 / $4 / floor, floor }' >times.txt
    printf '  %3d frames, every %4d us: %s; the empty handler takes %s us\n' "$depth" "$interval" \
        "$(cut -d' ' -f1 times.txt | spread %.2f)" "$(cut -d' ' -f2 times.txt | spread %.1f)"
done
