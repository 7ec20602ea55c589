package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestReaderKeepsTheOldContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	if err := Write(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	if err := Write(path, []byte("newer"), 0o755); err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(reader); string(got) != "old" {
		t.Errorf("the reader got %q, %v", got, err)
	}
	if info, err := os.Stat(path); err != nil || info.Size() != int64(len("newer")) || info.Mode() != 0o755 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestFailureLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "folder")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := Write(folder, nil, 0o600); err == nil {
		t.Error("replaced a folder")
	}
	if entries, err := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("got %v, %v", entries, err)
	}
}
