// Works in Go and in C on several threads, under the collector and the runtime's own signals, and
// recovers from a fault. Go leaves by a raw system call, so its last samples are never written.
package main

/*
#include "target.h"
BURN void burn_in_c(void) { spin(0.3); }
*/
import "C"

import (
	"fmt"
	"os/exec"
	"sync"
)

func survivesFault() (recovered bool) {
	defer func() { recovered = recover() != nil }()
	var nowhere *int
	return *nowhere == 0
}

func allocate() {
	table := map[int][]byte{}
	for i := 0; i < 500000; i++ {
		table[i%5000] = make([]byte, 100+i%400)
	}
}

func main() {
	var group sync.WaitGroup
	for i := 0; i < 3; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			C.burn_in_c()
			allocate()
		}()
	}
	group.Wait()
	if survivesFault() && exec.Command("/bin/sh", "-c", "exit 0").Run() == nil {
		fmt.Println("ok")
	}
}
