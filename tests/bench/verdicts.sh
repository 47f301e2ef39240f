#!/bin/bash
# How often diff is right about functions. One pool of runs is recorded, in rounds of four, and the
# comparisons are drawn from it. POOL names a folder that keeps it for another time.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

ROUNDS=${ROUNDS:-50} DRAWS=${DRAWS:-200} POOL=${POOL:-$PWD/pool}
declare -A work_of_parse=([old]=1 [unchanged]=1 [doubled]=2 [halved]=0.5)

mkdir -p "$POOL"
for ((round = 0; round < ROUNDS; round++)); do
    for kind in $(shuf -e "${!work_of_parse[@]}"); do
        [ -e "$POOL/$kind-$round.pb.gz" ] && continue
        sampler record -o run.prof -- "$WORKLOADS/jobs" "${work_of_parse[$kind]}" 2>/dev/null
        mv run.prof "$POOL/$kind-$round.prof"
        sampler export --format pprof -o "$POOL/$kind-$round.pb.gz" "$POOL/$kind-$round.prof" 2>/dev/null
    done
done

# draw FOLDER KIND FIRST COUNT. Several runs need no slices, and pprof needs no naming each time.
draw() {
    local round files=() form=pb.gz
    (($4 > 1)) || form=prof
    for ((round = $3; round < $3 + $4; round++)); do files+=("$POOL/$2-$round.$form"); done
    rm -rf "$1" && mkdir "$1" && ln -s "${files[@]}" "$1"
}

# judge KIND COUNT FIRST SECOND: whether parse is real, it leads, and another is real.
judge() {
    draw before old "$3" "$2"
    draw after "$1" "$4" "$2"
    sampler diff --json before after >diff.json 2>errors || { cat errors >&2 && return 1; }
    awk -F '"' '$2 == "name" {
            real = /time": ?{[^}]*true/
            if ($4 == "parse") { caught = real; leads = real && !rows }
            else if ($4 !~ /^(compute|main|_start|__libc_start.*)$/) other = other || real
            rows++
        } END { print caught + 0, leads + 0, other + 0 }' diff.json
}

# comparisons KIND COUNT WAY
comparisons() {
    local first second places=$((ROUNDS - $2 + 1)) left
    if [ "$3" = "in turn" ]; then
        for ((first = 0; first < places; first++)); do judge "$1" "$2" $first $first; done
        return
    fi
    for ((left = DRAWS; left > 0; )); do
        first=$((RANDOM % places)) second=$((RANDOM % places))
        ((first + $2 <= second || second + $2 <= first)) || continue
        judge "$1" "$2" $first $second
        left=$((left - 1))
    done
}

echo "verdicts on $((4 * ROUNDS)) runs, in percent of the comparisons"
printf '  %-32s %6s %10s %11s %16s\n' "" count "parse real" "parse leads" "any other real"
for setting in "5 in turn" "5 apart" "1 in turn"; do
    for kind in unchanged doubled halved; do
        comparisons $kind "${setting%% *}" "${setting#* }" | awk -v title="$setting, $kind" '
            { for (i = 1; i <= NF; i++) sum[i] += 100 * $i }
            END { printf "  %-32s %6d %10.1f %11.1f %16.1f\n", title, NR,
                         sum[1] / NR, sum[2] / NR, sum[3] / NR }'
    done
done
