#!/bin/bash
# The first report on a fresh profile, with inlined frames, beside perf's on the same work.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

cp -r "$ROOT"/{Makefile,lib,include,tools,demo} . && mkdir tests && touch tests/{tests,lint}.mk
script='let rows = [];
for (let i = 0; i < 300; i++)
  rows = JSON.parse(JSON.stringify([...Array(5000).keys()].map((n) => ({ n, s: `${n}`.repeat(3) }))));'

echo "seconds to the first report"
for work in make node; do
    command=(make -s -B -j2 build/libsampler.so)
    [ $work = make ] || command=(node -e "$script")
    ${under[sampler]} "${command[@]}"
    ours=$(for _ in 1 2 3; do seconds_of sampler report sampler.prof; done | tee ours.txt | spread %.2f)
    if [ -z "$(able perf)" ]; then
        echo "  $work: sampler $ours"
        continue
    fi
    ${under[perf]} "${command[@]}"
    theirs=$(seconds_of perf report -i perf.prof --stdio --inline)
    echo "  $work: sampler $ours, perf $theirs; ratio $(awk "{ print \$1 / $theirs }" ours.txt | spread %.3f)"
done
