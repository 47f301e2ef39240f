# shellcheck shell=bash disable=SC2034
# Sourced by the benchmarks, which then run in an empty folder.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
ROOT=$(realpath "$(dirname "$0")/../..")
BENCH=$ROOT/build/tests/bench
WORKLOADS=$ROOT/build/tests/programs/workloads
REAL=$ROOT/tests/programs/workloads/real.sh
PATH=$ROOT/build:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The first four processors that the caller allows.
mapfile -t PROCESSORS < <(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:4], sep="\n")')

# What to put before a command to run it under each profiler, asked for 1,000 samples a second.
declare -A under=(
    [plain]="env"
    [floor]="env LD_PRELOAD=$BENCH/floor.so"
    [sampler]="env LD_PRELOAD=$ROOT/build/libsampler.so SAMPLER_OUTPUT=sampler.prof"
    [no_perf]="$WORKLOADS/no_perf env LD_PRELOAD=$ROOT/build/libsampler.so SAMPLER_OUTPUT=no_perf.prof"
    [gperftools]="env LD_PRELOAD=libprofiler.so.0 CPUPROFILE=gperftools.prof CPUPROFILE_FREQUENCY=1000"
    [outside]="sampler record --outside -o outside.prof --"
    [perf]="perf record -q -N -e cpu-clock -F 1000 --call-graph dwarf -o perf.prof --"
)

# able NAME...: prints those that work here, and names the others.
able() {
    for name; do
        if ${under[$name]} true >/dev/null 2>errors && ! grep -q 'cannot be preloaded' errors; then
            echo "$name"
        else
            echo "  $name could not run: $(head -1 errors)" >&2
        fi
    done
}

# spawn COMMAND..., then await: as & and wait, but a job that fails is an error and not a figure.
spawned=()
spawn() {
    "$@" &
    spawned[BASHPID]+=" $!"
}
await() {
    local job status=0
    for job in ${spawned[BASHPID]}; do wait "$job" || status=$?; done
    spawned[BASHPID]=
    return $status
}

# spread FORMAT: the median of the numbers on stdin, and its 95% interval by their order.
spread() {
    sort -g | awk -v format="$1" '{ value[NR] = $1 }
        END {
            low = int(NR / 2 - 0.98 * sqrt(NR) + 0.5); if (low < 1) low = 1
            printf format " (" format " to " format ")",
                (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2, value[low], value[NR + 1 - low]
        }'
}

# field NAME: the number after that name, in "name number" lines or in `report --json`.
field() {
    grep -oP "(^|\")$1\"?:? *\K[0-9.e+-]+" | sed -n 1p
}

# seconds_of COMMAND...: by the wall clock.
seconds_of() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null 2>&1
    awk "BEGIN { print $EPOCHREALTIME - $start }"
}

# samples_in NAME: how many samples that profiler has just written.
samples_in() {
    case $1 in
    gperftools) grep -oP 'PROFILE: interrupts/evictions/bytes = \K\d+' gperftools.log ;;
    perf) perf script -i perf.prof -G -F tid 2>/dev/null | wc -l ;;
    *) sampler report --json "$1.prof" 2>/dev/null | field samples ;;
    esac
}

# stacks NAME [PROGRAM]: a line for each stack, with its functions and then its weight.
stacks() {
    case $1 in
    gperftools) google-pprof --collapsed "$2" gperftools.prof | sed 's/<[0-9a-f]*>//g' ;;
    perf) perf script -i perf.prof --no-inline -F ip,sym | awk -v RS= '{ $1 = $1; print $0, 1 }' ;;
    *) sampler export --format folded "$1.prof" ;;
    esac 2>/dev/null | tr ';' ' '
}

# The largest distance in points, from the truth in the first file and the stacks in the second.
largest_error() {
    awk 'NR == FNR { truth[$1] = $2; truths += $2; next }
        { for (i = 1; i < NF; i++) if ($i in truth) { seen[$i] += $NF; seens += $NF; break } }
        END {
            for (name in truth) {
                error = 100 * (seen[name] / seens - truth[name] / truths)
                if (error * error > worst * worst) worst = error
            }
            printf "%.2f", worst < 0 ? -worst : worst
        }' "$@"
}
