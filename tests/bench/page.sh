#!/bin/bash
# How fast the page opens and answers, with a million samples in 500 processes. Needs browser-deps.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

# A build: five programs of 1,000 functions each. A stack is 12 calls deep, and the samples come in
# pairs, so there are about 250,000 calls in all.
awk 'BEGIN {
    srand(1)
    for (pid = 1000; pid < 1500; pid++) {
        program = pid % 10 < 6 ? 0 : pid % 10 - 5
        printf "process %d %d tool%d -O2 file%d.c\n", pid, pid == 1234, program, pid
        for (pair = 0; pair < 1000; pair++) {
            stack = "main"
            for (depth = callee = 1; depth < 12; depth++) {
                callee = (callee * 7 + (depth > 2 ? int(4 * rand() ^ 3) : 0) + depth) % 1000
                stack = stack ";p" program "::f" callee
            }
            printf "%d tool%d running 2 1000 %s\n", pid, program, stack
        }
    }
}' | "$ROOT/build/tests/browser/write_profile" build.prof

echo "html writes the page in $(printf %.1f "$(seconds_of sampler html -o page.html build.prof)") s;" \
    "it has $(stat -c %s page.html | awk '{ printf "%.1f", $1 / 1e6 }') MB"
echo "its own code and style: $(sed '/<script id="data"/{n;d}' page.html | wc -c) bytes"
for browser in chromium firefox; do
    echo "$browser, in ms until the next frame is drawn: the median and the worst"
    TEST_BROWSER=$browser node "$ROOT/tests/browser/measure.js" page.html
done
