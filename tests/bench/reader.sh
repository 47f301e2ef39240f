#!/bin/bash
# How `sampler report` scales with the samples and with the files. Needs GNU time.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

# usage_of FOLDER [OPTION...]: CPU seconds and megabytes.
usage_of() {
    /usr/bin/time -f '%U %S %M' -o usage sampler report "$@" >/dev/null
    awk '{ print $1 + $2, $3 / 1024 }' usage
}

# compare FILES SAMPLES LARGER_FILES LARGER_SAMPLES [OPTION...]
compare() {
    rm -rf small large && mkdir small large
    "$BENCH/synthesize" small "$1" "$2"
    "$BENCH/synthesize" large "$3" "$4"
    for _ in $(seq "${REPEATS:-7}"); do
        echo "$(usage_of small "${@:5}") $(usage_of large "${@:5}")"
    done >runs.txt
    of() { awk "{ print $1 }" runs.txt | spread "$2"; }
    echo "  seconds: $(of '$1' %.2f), then $(of '$3' %.2f); ratio $(of '$3 / $1' %.1f)"
    echo "  megabytes: $(of '$2' %.1f), then $(of '$4' %.1f)"
}

echo "report on 1,000,000 samples, then 10,000,000"
compare 1 1000000 1 10000000
echo "report --by host on 100 files, then 1,000"
compare 100 5000 1000 5000 --by host
