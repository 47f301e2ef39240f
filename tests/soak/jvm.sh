#!/bin/bash
# The JVM survives being sampled every 100 us, through compiling, collecting and unloading.
# shellcheck source=tests/soak/common.sh
. "$(dirname "$0")/common.sh"

# survives PATTERN COMMAND...
survives() {
    sampler record -o java.prof --interval 100us "${@:2}" >/dev/null && profile_has java.prof "$1"
}

mkdir sources
for class in {1..300}; do
    {
        echo "import java.util.*; import java.util.stream.*; class C$class {"
        for method in {1..20}; do
            echo "Map<Integer, List<String>> m$method(List<Integer> in) { return in.stream()
                .map(x -> \"n\" + x * $method).collect(Collectors.groupingBy(String::length)); }"
        done
        echo "}"
    } >"sources/C$class.java"
done
check "javac on 6,000 generic methods" survives com.sun.tools.javac.comp.Attr javac -d classes sources/*.java

stress=(-Xmx256m -cp "$ROOT/build/tests/programs/parts" Stress)
for collector in G1 Parallel; do
    check "garbage under $collector" survives Stress.makeGarbage \
        java "-XX:+Use${collector}GC" "${stress[@]}" garbage 10
    check "class unloading under $collector" survives Unloaded.run \
        java "-XX:+Use${collector}GC" "${stress[@]}" unloading 10
done
check "the interpreter alone" survives Stress.makeGarbage java -Xint "${stress[@]}" garbage 10
