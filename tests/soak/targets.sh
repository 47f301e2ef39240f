#!/bin/bash
# Every target program, ROUNDS times, in changing conditions. One more round runs at a time than there
# are processors, so each is the others' load.
# shellcheck source=tests/soak/common.sh
. "$(dirname "$0")/common.sh"

seq "${ROUNDS:-50}" | LOGS=$PWD xargs -P $(($(nproc) + 1)) -I{} sh -c \
    'cd "$0" && ROUND={} CK_RUN_CASE=targets build/tests/end_to_end/targets >"$LOGS/{}.log" 2>&1; echo $? >"$LOGS/{}.status"' "$ROOT"

for round in $(seq "${ROUNDS:-50}"); do
    check "round $round" grep -qx 0 "$round.status"
    grep -qx 0 "$round.status" || cat "$round.log"
done
