#!/bin/bash
# Fails if a source file includes a header from a folder that its own may not know, or if any files
# include each other in a circle. A .c file and its header count as one.
#     layers.sh TREE
set -euo pipefail
cd "$1"

# In lib, a folder may use the rows above it, and not the rest of its own row.
rows=(format settings path arch signal/base signal/state hotspot "signal/unwind signal/record signal/clock"
    signal/guard signal/program signal/language signal/sample lifecycle runtimes interpose
    "jvm heap locks")
declare -A may_know=(
    [tools/base]="format settings path"
    [tools/model]="format settings base"
    [tools/launch]="format settings base"
    [tools/analysis]="format settings base model"
    [tools/compare]="format settings base model analysis"
    [tools/import]="format settings base model analysis"
    [tools/symbols/elf]="format settings base"
    [tools/symbols/cache]="format settings base model symbols/elf"
    [tools/symbols/dwarf]="format settings base model symbols/elf symbols/cache"
    [tools/symbols]="format settings signal/unwind base model symbols/elf symbols/cache symbols/dwarf"
    [tools/views]="format settings base model analysis compare"
    [tools/html]="format settings base model analysis compare views"
    [tools/export]="format settings base model analysis"
    [tools/attach]="format settings arch signal/base signal/state hotspot signal/record signal/unwind signal/language lifecycle base launch symbols symbols/elf"
    [tools/commands]="format settings base model analysis compare launch attach import symbols symbols/elf views html export"
    [tools]="base commands"
)
above=
for row in "${rows[@]}"; do
    for folder in $row; do may_know[lib/$folder]=$above; done
    above+=" $row"
done

includes=$(grep -roP --include='*.[ch]' '^#include "\K[^"]+' lib tools | sed -E 's/\.[ch](:|$)/ /g')

status=0
while read -r file header; do
    folder=$(dirname "$file") used=$(dirname "$header")
    for layer in arch unwind record lifecycle import attach; do # the rooms of each are one layer
        folder=${folder/$layer\/*/$layer} used=${used/$layer\/*/$layer}
    done
    if [[ " ${folder#*/} ${may_know[$folder]-} " != *" $used "* ]]; then
        echo "$file may not include $header" >&2
        status=1
    fi
done <<<"$includes"
cut -d/ -f2- <<<"$includes" | tsort >/dev/null || status=1
exit $status
