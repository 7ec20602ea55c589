package lab

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

func bundleOf(content string, names ...string) fstest.MapFS {
	bundle := fstest.MapFS{}
	for _, name := range names {
		bundle[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return bundle
}

func TestCopyReplacesOnlyWhatItPutThere(t *testing.T) {
	dir, record := t.TempDir(), filepath.Join(t.TempDir(), "copied.json")
	copyVersion := func(version string) (notices []string) {
		bundle := bundleOf(version, "changed", "deleted", "sub/untouched", "pong_test.go", "testdata/table")
		must(t, copyNotebooks(bundle, dir, record, func(notice string) { notices = append(notices, notice) }))
		return notices
	}
	check := func(want map[string]string) {
		t.Helper()
		if got := readTree(t, dir); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}

	copyVersion("1")
	write(t, filepath.Join(dir, "changed"), "mine")
	must(t, os.Remove(filepath.Join(dir, "deleted")))
	if notices := copyVersion("1"); len(notices) != 0 {
		t.Errorf("with nothing new to offer: %q", notices)
	}
	check(map[string]string{"changed": "mine", "deleted": "1", "sub/untouched": "1"})

	if notices := copyVersion("2"); len(notices) != 1 {
		t.Errorf("want one notice, got %q", notices)
	} else {
		wantText(t, notices[0], "Kept your changed")
	}
	check(map[string]string{"changed": "mine", "deleted": "2", "sub/untouched": "2"})

	must(t, os.Remove(record))
	copyVersion("3")
	check(map[string]string{"changed": "mine", "deleted": "2", "sub/untouched": "2"})
}

func TestCopyKeepsALink(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, tutorial)
	must(t, os.Symlink("elsewhere", link))
	must(t, copyNotebooks(bundleOf("new", tutorial), dir, filepath.Join(dir, "record"), func(string) {}))
	if target, err := os.Readlink(link); target != "elsewhere" || exists(link) {
		t.Errorf("the link was replaced or written through: %q, %v", target, err)
	}
}

func TestOnlyNotebooksAreSigned(t *testing.T) {
	got, err := trustedNotebooks(bundleOf("text", "a.ipynb", "picture.png", "testdata/b.ipynb"))
	if err != nil || !slices.Equal(got, []string{"text"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
