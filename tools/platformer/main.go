// Command platformer makes the art, the level and the sounds of notebooks/platformer.ipynb.
//
//	go run ./tools/platformer notebooks/platformer
package main

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"log"
	"maps"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: platformer FOLDER")
	}
	files := map[string][]byte{"tiles.png": pngOf(tiles()), "level.tmj": jsonOf(level())}
	maps.Copy(files, backdrops())
	maps.Copy(files, figures())
	maps.Copy(files, sounds())
	for name, content := range files {
		check(os.WriteFile(filepath.Join(os.Args[1], name), content, 0o644))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type object = map[string]any

func jsonOf(value object) []byte {
	text, err := json.Marshal(value)
	check(err)
	return append(text, '\n')
}

func pngOf(img image.Image) []byte {
	var out bytes.Buffer
	check((&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&out, img))
	return out.Bytes()
}
