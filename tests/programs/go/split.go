// The 40/50/10 split of demo/split.c, for two seconds of CPU time or as many as the argument says.
// It prints the CPU time that each part really took.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"
)

var sink uint64

func threadSeconds() float64 {
	const threadClock = 3
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, threadClock, uintptr(unsafe.Pointer(&now)), 0)
	return float64(now.Nano()) / 1e9
}

//go:noinline
func spin(rounds int) {
	for i := 0; i < rounds*300000; i++ {
		sink = sink*31 + 7
	}
}

//go:noinline
func first() { spin(4) }

//go:noinline
func second() { spin(5) }

//go:noinline
func third() { spin(1) }

func main() {
	seconds := 2.0
	if len(os.Args) > 1 {
		seconds, _ = strconv.ParseFloat(os.Args[1], 64)
	}
	runtime.LockOSThread()
	var used [3]float64
	for used[0]+used[1]+used[2] < seconds {
		for i, part := range []func(){first, second, third} {
			start := threadSeconds()
			part()
			used[i] += threadSeconds() - start
		}
	}
	fmt.Printf("main.first %f\nmain.second %f\nmain.third %f\n", used[0], used[1], used[2])
}
