#!/bin/bash
# CPython's own tests of signals, threads, recursion and processes come out the same when sampled
# every 100 us. SUITES chooses among them.
# shellcheck source=tests/soak/common.sh
. "$(dirname "$0")/common.sh"

# These list a child's open descriptors, and so find ours.
notice_us=(
    test_close_fds_when_max_fd_is_lowered
    test_pass_fds_redirected
)

# Prints each test's name and verdict.
verdicts() {
    "${@:2}" /usr/bin/python3 -m test --junit-xml "$PWD/$1.xml" "$suite" >"$1.log" 2>&1 </dev/null
    /usr/bin/python3 -c '
import sys, xml.etree.ElementTree as tree
for case in tree.parse(sys.argv[1]).iter("testcase"):
    print(case.get("name"), *(part.tag for part in case if not part.tag.startswith("system")))' "$1.xml" |
        grep -vwFf <(printf '%s\n' "${notice_us[@]}") | sort
}

# The recursion tests are in test_sys and test_exceptions.
suites=(test_{signal,threadsignals,faulthandler,thread,threading,threading_local,sys,exceptions}
    test_{subprocess,os,posix,select})
for suite in ${SUITES:-${suites[*]}}; do
    verdicts "$suite-plain" >plain.txt
    verdicts "$suite" sampler record --interval 100us -o "$PWD/$suite.prof" >profiled.txt
    check "$suite has tests" test -s plain.txt
    check "$suite: the same $(wc -l <plain.txt) verdicts" diff plain.txt profiled.txt
    check "$suite is in the profile" profile_has "$suite.prof" 'TestCase\.run'
done
