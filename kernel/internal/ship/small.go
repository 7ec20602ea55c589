package ship

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// notInlined are large packages that a frame spends little time in. Inlining would add 5% to a page.
var notInlined = []string{
	"compress/...", "encoding/json", "encoding/xml", "fmt", "image/gif", "image/jpeg", "image/png", "io/...", "os", "reflect", "syscall/...", "time",
	build.Module + "/widgets/...", build.Module + "/internal/tabs", build.Module + "/internal/assets/...",
}

const noMarkdownTag = "nomarkdown"

// showsMarkdown reports whether any code of a page, apart from Gamebook's own, may do so.
func showsMarkdown(ctx context.Context, tools *toolchain.Toolchain, module, dir string) bool {
	format := fmt.Sprintf(`{{if and .Module (ne .Module.Path %q)}}{{range .GoFiles}}{{$.Dir}}/{{println .}}{{end}}{{end}}`, build.Module)
	cmd := tools.Command(ctx, tools.Go, "list", "-deps", "-tags="+noMarkdownTag, "-f", format, "./"+dir)
	cmd.Dir, cmd.Env = module, append(cmd.Env, "GOWORK=off")
	paths, err := cmd.Output()
	return err != nil || slices.ContainsFunc(strings.Split(string(paths), "\n"), func(path string) bool {
		source, _ := os.ReadFile(path) // The build tells of a file that is missing.
		return bytes.Contains(bytes.ToLower(source), []byte("markdown"))
	})
}

// pack compresses a program, since few static hosts compress WebAssembly.
func pack(program []byte) []byte {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // The level is valid.
	_, _ = packer.Write(joinData(program))                          // A buffer takes all.
	_ = packer.Close()
	return packed.Bytes()
}

// From WebAssembly's binary format.
const (
	headerBytes = 8
	dataSection = 11
	// A segment starts with memory 0 and an i32.const, whose offset follows.
	segmentStart = "\x00\x41"
	offsetEnd    = 0x0b
)

// joinData gives a module from Go's linker one data segment. The linker leaves out each run
// of zeros, and the offsets of the 100,000 segments that remain pack far worse than the zeros.
func joinData(module []byte) []byte {
	for at := headerBytes; at < len(module); {
		size, width := binary.Uvarint(module[at+1:])
		start, end := at+1+width, at+1+width+int(size)
		if module[at] == dataSection {
			joined := joinSegments(module[start:end])
			return slices.Concat(module[:at+1], binary.AppendUvarint(nil, uint64(len(joined))), joined, module[end:])
		}
		at = end
	}
	return module
}

// joinSegments leaves alone a section with a kind of segment that it does not know.
func joinSegments(section []byte) []byte {
	rest := section
	number := func() int { // An offset is signed, but never negative.
		n, width := binary.Uvarint(rest)
		rest = rest[width:]
		return int(n)
	}
	var memory []byte
	for range number() {
		if !bytes.HasPrefix(rest, []byte(segmentStart)) {
			return section
		}
		rest = rest[len(segmentStart):]
		offset := number()
		rest = rest[1:]
		size := number()
		memory = append(memory, make([]byte, max(0, offset+size-len(memory)))...)
		rest = rest[copy(memory[offset:offset+size], rest):]
	}
	return slices.Concat([]byte{1}, []byte(segmentStart), []byte{0, offsetEnd}, binary.AppendUvarint(nil, uint64(len(memory))), memory)
}
