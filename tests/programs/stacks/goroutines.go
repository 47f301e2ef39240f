// Works in goroutines: in Go, in C, in the collector, and in growing stacks.
package main

/*
__attribute__((noinline)) static unsigned long in_c(void)
{
    volatile unsigned long state = 1;
    for (int i = 0; i < 1000000; i++)
        state = state * 6364136223846793005u + 1;
    return state;
}
*/
import "C"

import (
	"sync"
	"syscall"
)

func fibonacci(n int) int {
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

//go:noinline
func work() {
	table := map[int][]byte{}
	for i := 0; i < 10000; i++ {
		table[i%500] = make([]byte, 100+i%400)
	}
	fibonacci(27)
	C.in_c()
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()) / 1e9
}

func main() {
	for cpuSeconds() < 1.5 {
		var group sync.WaitGroup
		for i := 0; i < 4; i++ {
			group.Add(1)
			go func() {
				defer group.Done()
				work()
			}()
		}
		group.Wait()
	}
}
