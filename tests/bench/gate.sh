#!/bin/bash
# How often `--fail-slower 5` is right, on fresh runs: unchanged code and a 20% slowdown, for a
# program that computes and one that waits. Each figure is of TRIALS comparisons of RUNS runs a side.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

TRIALS=${TRIALS:-40} RUNS=${RUNS:-5}
declare -A old=([computes]="$WORKLOADS/jobs 1 1" [waits]="sleep 0.2")
declare -A slower=([computes]="$WORKLOADS/jobs 1 1.2" [waits]="sleep 0.24")

in_turn() {
    sampler compare --runs "$RUNS" --fail-slower 5 "$1" "$2"
}

# shellcheck disable=SC2086 # the commands are lists of words
apart() {
    sampler record --runs "$RUNS" -o before -- $1 && sampler record --runs "$RUNS" -o after -- $2 &&
        sampler diff --fail-slower 5 before after
}

# rates TITLE COMMAND...: counts the gate's exit statuses.
rates() {
    local title=$1 trial status counts=(0 0 0 0)
    shift
    for ((trial = 0; trial < TRIALS; trial++)); do
        status=0
        TMPDIR=$PWD "$@" >said 2>&1 || status=$?
        ((status == 0 || status == 3)) || grep -q 'cannot be judged' said || { cat said >&2 && return 1; }
        counts[status]=$((counts[status] + 1))
    done
    printf '  %-36s %7d %7d %13d\n' "$title" "${counts[0]}" "${counts[3]}" "${counts[1]}"
}

echo "--fail-slower 5 with $RUNS runs a side, in $TRIALS comparisons each"
printf '  %-36s %7s %7s %13s\n' "" passes trips "cannot judge"
for way in ${WAYS:-in_turn apart}; do
    for kind in computes waits; do
        rates "${way/_/ }, $kind, unchanged" "$way" "${old[$kind]}" "${old[$kind]}"
        rates "${way/_/ }, $kind, 20% slower" "$way" "${old[$kind]}" "${slower[$kind]}"
    done
done
