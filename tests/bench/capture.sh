#!/bin/bash
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

"$BENCH/capture" >times.txt
echo "capture of 32 warm frames into the ring"
echo "  ns: $(cut -d' ' -f1 times.txt | spread %.0f); a plain unw_step loop: $(cut -d' ' -f2 times.txt | spread %.0f)"
echo "  times as fast: $(awk '{ print $2 / $1 }' times.txt | spread %.1f)"
