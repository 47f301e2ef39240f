// nameless BINARY FUNCTION writes a pprof file with one sample in that function, as a profiler
// that leaves naming to the reader would: an address, a mapping and a build id.
package main

import (
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"log"
	"os"
)

type message []byte

func (m message) number(field, value uint64) message {
	return binary.AppendUvarint(binary.AppendUvarint(m, field<<3), value)
}

func (m message) bytes(field uint64, value []byte) message {
	m = binary.AppendUvarint(binary.AppendUvarint(m, field<<3|2), uint64(len(value)))
	return append(m, value...)
}

// Fields 1, 2, 3 and so on.
func numbers(values ...uint64) (m message) {
	for i, value := range values {
		m = m.number(uint64(i+1), value)
	}
	return m
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	const sampleType, sample, mapping, location, text = 1, 2, 3, 4, 6
	const noteHeaderBytes = 16
	file := must(elf.Open(os.Args[1]))
	code := file.Section(".text")
	buildID := hex.EncodeToString(must(file.Section(".note.gnu.build-id").Data())[noteHeaderBytes:])

	var profile message
	profile = profile.bytes(sampleType, numbers(1, 2)).bytes(sample, numbers(1, 100))
	profile = profile.bytes(mapping, numbers(1, code.Addr, code.Addr+code.Size, code.Offset, 3, 4))
	for _, symbol := range must(file.Symbols()) {
		if symbol.Name == os.Args[2] {
			profile = profile.bytes(location, numbers(1, 1, symbol.Value))
		}
	}
	for _, words := range []string{"", "samples", "count", os.Args[1], buildID} {
		profile = profile.bytes(text, []byte(words))
	}
	must(os.Stdout.Write(profile))
}
