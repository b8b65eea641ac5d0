// Convert writes the safetensors model in a folder to standard output as GGUF.
// It serves check.py; astray converts what it downloads by itself.
//
//	go run ./scripts/convert [-exact] FOLDER > model.gguf
package main

import (
	"context"
	"flag"
	"log"
	"os"

	"github.com/astray-eval/astray/internal/model/local/gguf"
)

func main() {
	log.SetFlags(0)
	exact := flag.Bool("exact", false, "keep the weights in F32 instead of Q8_0")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: convert [-exact] FOLDER > model.gguf")
	}
	precision := gguf.Q8
	if *exact {
		precision = gguf.F32
	}
	if err := gguf.Convert(context.Background(), os.Stdout, flag.Arg(0), precision); err != nil {
		log.Fatal(err)
	}
}
