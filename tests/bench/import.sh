#!/bin/bash
# How many times as fast `sampler report` reads a pprof file as `go tool pprof -top` does.
# Usage: tests/bench/import.sh [FILE.pprof]. With no file it makes one.
file=${1:+$(realpath "$1")}
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

# 20,000 stacks, up to 60 deep, of 20,000 functions: few of their frames are shared.
make_profile() {
    awk 'BEGIN {
        srand(1)
        for (stack = 0; stack < 20000; stack++) {
            printf "main"
            for (depth = int(rand() * 30); depth >= 0; depth--)
                printf ";dispatch;handler%d", rand() * 20000
            print " " int(1 + rand() * 3)
        }
    }' | sampler export --format pprof -o "$1" -
}

if ! command -v go >/dev/null; then
    echo "go tool pprof could not run: install Go (Debian's golang-go)" >&2
    exit 1
fi
(($# > 0)) || make_profile "${file:=$PWD/generated.pprof}"

# Once untimed, to warm the caches and to see that both can read it.
sampler report "$file" >/dev/null
go tool pprof -top "$file" >/dev/null 2>errors || { cat errors >&2 && exit 1; }
for _ in $(seq "${REPEATS:-11}"); do
    echo "$(seconds_of sampler report "$file") $(seconds_of go tool pprof -top "$file")"
done >times.txt

echo "seconds to read ${file##*/}"
echo "  sampler report      $(cut -d' ' -f1 times.txt | spread %.2f)"
echo "  go tool pprof -top  $(cut -d' ' -f2 times.txt | spread %.2f)"
echo "  sampler is $(awk '{ print $2 / $1 }' times.txt | spread %.1f) times as fast"
