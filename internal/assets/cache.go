package assets

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"maps"
	"sync"
	"time"
)

const (
	// RecheckTime is how long a file is taken to stay as it is.
	RecheckTime = 200 * time.Millisecond
	// Past these, files that nothing has asked for in unusedTime make room, or else the new one is refused.
	maxTotalBytes = 128 << 20
	maxFiles      = 1024
	unusedTime    = 5 * time.Second
)

// A File is one version of a picture or a sound. It never changes.
type File struct {
	Name string
	Hash string // of the name and the content
	Type string // a MIME type
	Data []byte
	Err  error // why there is only a Name
}

// DataURL returns the content as a URL.
func (f *File) DataURL() string {
	return "data:" + f.Type + ";base64," + base64.StdEncoding.EncodeToString(f.Data)
}

// A Ref names a file, and what it is wanted as.
type Ref struct {
	Name string
	Kind Kind
}

// A stamp changes with a file.
type stamp struct {
	size, modified int64
	exists         bool
}

type entry struct {
	file    *File
	stamp   stamp
	doubted bool // it was unreadable at the last look
	checked time.Time
}

var cache = struct {
	sync.Mutex
	entries map[Ref]*entry
}{entries: map[Ref]*entry{}}

var errTooMany = fmt.Errorf("the files in use are past the limit of %d, or %d MiB", maxFiles, maxTotalBytes>>20)

// Get returns the newest version of a file, which is the same pointer until that changes.
func Get(ref Ref) *File {
	cache.Lock()
	defer cache.Unlock()
	e := cache.entries[ref]
	if e == nil {
		if !makeRoom(1, 0) {
			return &File{Name: ref.Name, Err: describe(ref.Name, errTooMany)}
		}
		e = &entry{}
		cache.entries[ref] = e
	} else if time.Since(e.checked).Abs() < RecheckTime {
		return e.file
	}
	e.checked = time.Now()
	now := stampOf(ref.Name)
	if e.file != nil && now == e.stamp && !e.doubted {
		return e.file
	}
	next := load(ref)
	// A paint program may be half way through saving.
	e.doubted = next.Err != nil && e.file != nil && e.file.Err == nil && now != e.stamp
	e.stamp = now
	if !e.doubted && (e.file == nil || next.Err != nil || next.Hash != e.file.Hash) {
		e.file = next
	}
	return e.file
}

func stampOf(name string) stamp {
	info, err := stat(name)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), true}
}

func load(ref Ref) *File {
	data, err := Read(ref.Name)
	if err != nil {
		return &File{Name: ref.Name, Err: err}
	}
	mime, err := typeOf(ref.Kind, data)
	if err == nil && !makeRoom(0, len(data)) {
		err = errTooMany
	}
	if err != nil {
		return &File{Name: ref.Name, Err: describe(ref.Name, err)}
	}
	hash := fnv.New128a()
	fmt.Fprintln(hash, ref.Name)
	hash.Write(data)
	return &File{Name: ref.Name, Hash: hex.EncodeToString(hash.Sum(nil)), Type: mime, Data: data}
}

// makeRoom reports whether there is room for that many more files and bytes.
func makeRoom(files, bytes int) bool {
	fits := func() bool {
		total := bytes
		for _, e := range cache.entries {
			if e.file != nil {
				total += len(e.file.Data)
			}
		}
		return total <= maxTotalBytes && len(cache.entries)+files <= maxFiles
	}
	if !fits() {
		maps.DeleteFunc(cache.entries, func(_ Ref, e *entry) bool { return time.Since(e.checked) > unusedTime })
	}
	return fits()
}
