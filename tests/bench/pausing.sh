#!/bin/bash
# What a Python program loses in elapsed time while it is recorded by pausing, and how long a dump
# of 1,000 threads takes, beside py-spy. Both sample every 10 ms.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
sampler=$root/build/sampler
spy=$("$root/.ci/conda-env" py-spy py-spy)/bin/py-spy
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# It adds up the gaps between its readings of the clock, and so measures the time that it did not
# run, whatever the processor's speed.
cat >lost.py <<END
import time
def spin(depth):
    if depth:
        return spin(depth - 1)
    time.sleep(0.5)
    start = last = time.perf_counter()
    lost = 0
    while last < start + ${SECONDS_EACH:-3}:
        now = time.perf_counter()
        lost += now - last if now - last > 5e-6 else 0
        last = now
    print("%.2f%%" % (100 * lost / (last - start)))
spin(30)
END
for name in nothing sampler py-spy; do
    printf 'time lost under %s: ' $name
    /usr/bin/python3 lost.py &
    sleep 0.2
    case $name in
    sampler) "$sampler" record -p $! -o out.prof ;;
    py-spy) "$spy" record -p $! -o out.txt -f raw >/dev/null 2>&1 || true ;; # it fails as the program ends
    esac
    wait
done

/usr/bin/python3 -c 'import threading, time
for _ in range(1000):
    threading.Thread(target=time.sleep, args=(60,)).start()
open("ready", "w")' &
until [ -e ready ]; do sleep 0.1; done
TIMEFORMAT='%R s elapsed, %U s user, %S s system'
printf 'sampler dump: '
time "$sampler" dump $! >/dev/null
printf 'py-spy dump: '
time "$spy" dump -p $! >/dev/null
kill $!
