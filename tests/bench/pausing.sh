#!/bin/bash
# What a program loses in elapsed time while it is recorded by pausing, and how long a dump of 1,000
# threads takes, beside py-spy. Both sample every 10 ms.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"
spy=$("$ROOT/.ci/conda-env" py-spy py-spy)/bin/py-spy

# Each works 30 calls deep, in steps of some 30 ms, and prints the elapsed time of each. With an
# argument, it starts 1,000 threads that sleep instead.
cat >work.c <<'END'
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static volatile double sink;
static void *rest(void *unused) { return pause(), unused; }
static double now(void) {
    struct timespec t;
    return clock_gettime(CLOCK_MONOTONIC, &t), t.tv_sec + t.tv_nsec / 1e9;
}
static void work(int depth) {
    if (depth) work(depth - 1);
    for (double start; (start = now()); dprintf(1, "%f\n", now() - start))
        for (int i = 0; i < 3000000; i++) sink = 1e9 / (sink + 1);
}
int main(int argc, char **argv) {
    if (argc == 1) work(30);
    for (int i = 0; i < 1000; i++) pthread_create(&(pthread_t){0}, NULL, rest, NULL);
    dprintf(1, "ready\n"), pause();
}
END
cat >work.py <<'END'
import sys, threading, time
big = 1 << 1000000
def work(depth):
    if depth: work(depth - 1)
    while start := time.monotonic():
        for _ in range(200): big % 1000003
        print(time.monotonic() - start, flush=True)
if not sys.argv[1:]: work(30)
for _ in range(1000): threading.Thread(target=time.sleep, args=(600,)).start()
print("ready", flush=True)
END
cat >Work.java <<'END'
class Work {
    static double sink;
    static void step() { for (int i = 0; i < 4000000; i++) sink = 1e9 / (sink + 1); }
    static void work(int depth) {
        if (depth > 0) work(depth - 1);
        for (long start; (start = System.nanoTime()) != 0; System.out.println(System.nanoTime() - start)) step();
    }
    public static void main(String[] words) {
        if (words.length == 0) work(30);
        for (int i = 0; i < 1000; i++) new Thread(java.util.concurrent.locks.LockSupport::park).start();
        System.out.println("ready");
    }
}
END
cc -pthread work.c -o work
javac Work.java
declare -A program=([C]=./work [Python]="/usr/bin/python3 work.py" [Java]="java -cp . Work")

start() {
    ${program[$1]} "${@:2}" >progress &
    target=$!
    trap 'kill $target; rm -rf "$scratch"' EXIT
    until [ -s progress ]; do sleep 0.1; done
}

finish() {
    trap 'rm -rf "$scratch"' EXIT
    kill "$target"
    wait "$target" || true
    rm progress
}

# The median of the next ten steps, which leaves out the machine's hiccups.
pace() {
    local seen
    seen=$(wc -l <progress)
    while (($(wc -l <progress) <= seen + 10)); do sleep 0.1; done
    tail -10 progress | spread %f | cut -d' ' -f1
}

# slowdown RECORDER...: of one process, in percent, with the recorder against just before and after.
slowdown() {
    local before after during
    after=$(pace)
    for _ in $(seq "${REPEATS:-30}"); do
        before=$after
        "$@" -p "$target" -o out >/dev/null 2>&1 &
        sleep 0.2
        during=$(pace)
        kill $! || return
        wait $! || true
        after=$(pace)
        awk "BEGIN { print 100 * (2 * $during / ($before + $after) - 1) }"
    done | spread %.1f%%
}

dump_time() {
    "$@" "$target" >/dev/null
    for _ in 1 2 3 4 5; do seconds_of "$@" "$target"; done | spread %.2f
}

for language in ${LANGUAGES:-C Python Java}; do
    start "$language"
    echo "$language, sampler record -p: slower by $(slowdown "$WORKLOADS/no_perf" sampler record)"
    [ "$language" != Python ] || echo "  py-spy record: slower by $(slowdown "$spy" record -f raw)"
    finish
    start "$language" threads
    echo "  sampler dump of 1,000 threads: $(dump_time sampler dump) s"
    [ "$language" != Python ] || echo "  py-spy dump: $(dump_time "$spy" dump -p) s"
    finish
done
