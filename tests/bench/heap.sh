#!/bin/bash
# What --heap costs beside heaptrack, and whether the two find the same functions to allocate the most.
# shellcheck source=tests/bench/pairs.sh
. "$(dirname "$0")/pairs.sh"

under[heap]="env LD_PRELOAD=$ROOT/build/libsampler.so:$ROOT/build/libsampler-heap.so SAMPLER_OUTPUT=heap.prof"
under[heaptrack]="heaptrack -o heaptrack"
peer=$(command -v heaptrack) || echo "  heaptrack is not installed" >&2
samples_in() { echo 0; }

# cost ROUNDS PROGRAM BASE NAME
cost() {
    rounds "$@"
    if grep -qs 'terminate called' "$2"?/heaptrack.log; then
        printf ' heaptrack crashed'
    else
        printf ' %-24s' "$(of "$2" "$3" "$4" %.1f '100 * (used / base - 1)')"
    fi
    rm -r "$2"?
}

# Folded stacks of the bytes allocated, which heaptrack_print does not offer. Its numbers are in hex.
fold_heaptrack() {
    zstd -dc heaptrack.zst | perl -ane '
        push @text, $F[2] if $F[0] eq "s";
        push @name, @F > 3 && hex $F[3] ? $text[hex($F[3]) - 1] : "?" if $F[0] eq "i";
        push @stack, (hex $F[2] ? $stack[hex($F[2]) - 1] : "") . ";" . $name[hex($F[1]) - 1] if $F[0] eq "t";
        push @kind, [hex $F[1], hex($F[2]) - 1] if $F[0] eq "a";
        $bytes{$stack[$kind[hex $F[1]][1]]} += $kind[hex $F[1]][0] if $F[0] eq "+";
        END { print "$_ $bytes{$_}\n" for keys %bytes }'
}

# ranking FILE OTHER: the shares of the innermost calls between functions that both files can name.
ranking() {
    awk -F '[; ]' 'NR == FNR { for (i = 1; i < NF; i++) known[$i]; next }
        { callee = caller = ""
          for (i = 1; i < NF; i++) if ($i in known && $i != "" && $i != callee) { caller = callee; callee = $i }
          bytes[caller ">" callee] += $NF; all += $NF }
        END { for (call in bytes) print call, 100 * bytes[call] / all }' "$2" "$1" | sort -k2gr
}

# work PROGRAM WORDS...
work() {
    if [ "$1" = pod2man ]; then
        "${@:2}" perl "$(command -v pod2man)" < <(cat /usr/share/perl/5*/*.pm)
    else
        "$REAL" "$@"
    fi >/dev/null 2>&1 || true # pod2man dislikes some of that
}

agreement() {
    local words
    read -ra words <<<"${under[heap]}"
    rm -f heap.prof heaptrack.zst
    work "$1" "${words[@]}"
    work "$1" heaptrack -o heaptrack
    sampler export --format folded --value alloc_space heap.prof 2>/dev/null >ours
    fold_heaptrack >theirs
    awk 'NR == FNR { share[$1] = $2; rank[$1] = FNR; next }
        FNR <= 10 && $2 >= 1 { count++; same += rank[$1] && rank[$1] <= 10; gap = share[$1] - $2
                               if (gap * gap > worst * worst) worst = gap }
        END { printf "%d of %d, largest gap %.1f points; ", same, count, worst < 0 ? -worst : worst }' \
        <(ranking ours theirs) <(ranking theirs ours)
    awk '{ sum[FILENAME] += $NF / 2^20 } END { printf "%.0f MiB against %.0f\n", sum["ours"], sum["theirs"] }' ours theirs
}

echo "extra CPU time in percent: --heap over CPU sampling alone; --heap, and heaptrack, over no profiler"
for program in ${COSTED-trees sqlite3 cc1 python3}; do
    printf '  %-8s' "$program"
    cost "${REPEATS:-10}" "$program" sampler heap
    cost "${REPEATS:-10}" "$program" plain heap
    [ -z "$peer" ] || cost 1 "$program" plain heaptrack
    echo
done

echo "of heaptrack's top ten by bytes allocated, with 1% or more: how many are in ours"
for program in ${peer:+sqlite3 perl pod2man}; do
    printf '  %-8s %s\n' "$program" "$(agreement "$program")"
done
