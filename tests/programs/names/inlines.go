// Prints the innermost frame at each byte of a function, as the runtime has it.
package main

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
)

var sink uint

func scramble(value uint) uint {
	value ^= value >> 13
	return value * 2654435761
}

func twice(value uint) uint {
	sink = scramble(value)
	return scramble(sink + 1)
}

//go:noinline
func cold(rounds uint) (sum uint) {
	for i := uint(0); i < rounds; i++ {
		sum += twice(i)
	}
	return sum
}

func main() {
	start := reflect.ValueOf(cold).Pointer()
	for pc := start; runtime.FuncForPC(pc).Entry() == start; pc++ {
		function := runtime.FuncForPC(pc)
		if file, line := function.FileLine(pc); line > 0 {
			fmt.Printf("%s (%s:%d)\n", function.Name(), path.Base(file), line)
		}
	}
}
