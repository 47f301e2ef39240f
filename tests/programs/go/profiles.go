// Has Go's own runtime write cpu.pprof and heap.pprof, with inlining, recursion and labels.
package main

import (
	"context"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

var kept [][]byte
var sum int

func mix(n int) int { return n*n%7919 + n/3 }

func spin(depth int, length time.Duration) {
	if depth > 0 {
		spin(depth-1, length)
		return
	}
	for start := time.Now(); time.Since(start) < length; {
		for i := 0; i < 1000; i++ {
			sum += mix(sum + i)
		}
	}
}

//go:noinline
func keep(size int) { kept = append(kept, make([]byte, size)) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func create(name string) *os.File {
	file, err := os.Create(name)
	check(err)
	return file
}

func main() {
	runtime.MemProfileRate = 1
	check(pprof.StartCPUProfile(create("cpu.pprof")))
	spin(3, 200*time.Millisecond)
	pprof.Do(context.Background(), pprof.Labels("route", "/slow"), func(context.Context) {
		spin(0, 400*time.Millisecond)
	})
	pprof.StopCPUProfile()

	keep(8 << 20)
	runtime.GC()
	check(pprof.WriteHeapProfile(create("heap.pprof")))
}
