// Writes Go's heap profile of a program that keeps a quarter of what it allocates.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]byte
var last []byte

func main() {
	for i := 0; i < 2000; i++ {
		kept = append(kept, make([]byte, 8192))
		last = make([]byte, 3*8192)
	}
	runtime.GC()
	file, _ := os.Create("go.pb.gz")
	pprof.WriteHeapProfile(file)
	file.Close()
}
