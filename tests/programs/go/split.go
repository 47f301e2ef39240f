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

// Reading this clock is a system call at which a crowded machine switches threads, so each part
// makes it equally often.
//
//go:noinline
func spin(rounds int) float64 {
	start := threadSeconds()
	now := start
	for ; rounds > 0; rounds-- {
		for i := 0; i < 300000; i++ {
			sink = sink*31 + 7
		}
		now = threadSeconds()
	}
	return now - start
}

//go:noinline
func first() float64 { return spin(16) }

//go:noinline
func second() float64 { return spin(20) }

//go:noinline
func third() float64 { return spin(4) }

func main() {
	seconds := 2.0
	if len(os.Args) > 1 {
		seconds, _ = strconv.ParseFloat(os.Args[1], 64)
	}
	runtime.LockOSThread()
	var used [3]float64
	for used[0]+used[1]+used[2] < seconds {
		for i, part := range []func() float64{first, second, third} {
			used[i] += part()
		}
	}
	fmt.Printf("main.first %f\nmain.second %f\nmain.third %f\n", used[0], used[1], used[2])
}
