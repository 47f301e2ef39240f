#!/bin/bash
# How long `diff` and `export` take beside `report`, on a profile of 300,000 C++ functions.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

# make_profile SEED: 270,000 leaves, under 30,000 callers.
make_profile() {
    awk -v seed="$1" 'BEGIN {
        srand(seed)
        for (leaf = 0; leaf < 270000; leaf++)
            printf "main;Layer%d::run(int);Part%d::step(long);Unit::work%d(char const*) %d\n",
                leaf % 30, leaf % 30000, leaf, 1 + rand() * 20
    }'
}

make_profile 1 >a.folded
make_profile 2 >b.folded
commands=("report a.folded" "export --format "{folded,pprof,cpuprofile,svg}" a.folded"
    "diff a.folded b.folded")

# Once untimed, to warm the caches and to see that each works.
for command in "${commands[@]}"; do
    # shellcheck disable=SC2086 # several words
    sampler $command >/dev/null
done
for _ in $(seq "${REPEATS:-7}"); do
    for command in "${commands[@]}"; do
        # shellcheck disable=SC2086
        seconds_of sampler $command
    done | paste -s
done >times.txt

echo "seconds on 300,000 functions, and as a multiple of report's (diff reads two profiles)"
for index in "${!commands[@]}"; do
    column=$((index + 1))
    printf '  %-36s %s  %s\n' "${commands[index]}" "$(cut -f$column times.txt | spread %.2f)" \
        "$(awk "{ print \$$column / \$1 }" times.txt | spread %.1f)"
done
