package build

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	var names []string
	for _, file := range newestFirst(dir) {
		names = append(names, file.Name())
	}
	slices.Sort(names)
	if !slices.Equal(names, want) {
		t.Errorf("the folder holds %q, want %q", names, want)
	}
}

func TestStoreGivesNothingDamaged(t *testing.T) {
	s := &store{dir: t.TempDir(), limit: storeLimit}
	s.put("key", []byte("content"))
	path := filepath.Join(s.dir, "key")
	whole, err := os.ReadFile(path)
	check(t, err)
	for _, damaged := range [][]byte{nil, whole[:3], whole[:len(whole)-1], bytes.Replace(whole, []byte("con"), []byte("pa "), 1)} {
		check(t, os.WriteFile(path, damaged, 0o600))
		if got := s.get("key"); got != nil {
			t.Errorf("the file %q gave %q", damaged, got)
		}
	}
	s.put("key", []byte("again"))
	if string(s.get("key")) != "again" {
		t.Error("the damaged file was not replaced")
	}
}

func TestStoreDropsWhatWasUsedLongestAgo(t *testing.T) {
	s := &store{dir: t.TempDir(), limit: 4 * blockSize}
	check(t, os.WriteFile(filepath.Join(s.dir, ".partial-1"), []byte("of a killed writer"), 0o600))
	age(t, filepath.Join(s.dir, ".partial-1"), 4*time.Hour)
	for i, key := range []string{"a", "b", "c"} {
		s.put(key, []byte(key))
		age(t, filepath.Join(s.dir, key), time.Duration(3-i)*time.Hour)
	}
	s.get("a")
	s.put("d", []byte("d"))
	s.put("e", []byte("e"))
	wantFiles(t, s.dir, "a", "c", "d", "e")
}

func TestKernelsShareAStore(t *testing.T) {
	dir := t.TempDir()
	var kernels sync.WaitGroup
	for range 4 {
		kernels.Go(func() {
			s := &store{dir: dir, limit: 16 * blockSize}
			for i := range 100 {
				key := fmt.Sprint(i % 10)
				content := bytes.Repeat([]byte(key), 2*blockSize)
				s.put(key, content)
				if got := s.get(key); got != nil && !bytes.Equal(got, content) {
					t.Errorf("key %s has another's content", key)
				}
			}
		})
	}
	kernels.Wait()
	if files := newestFirst(dir); len(files) == 0 || len(files) > 5 {
		t.Errorf("%d files are left, where 5 fit", len(files))
	}
}

func TestOldBuildsArePruned(t *testing.T) {
	for unused, want := range map[time.Duration][]string{0: {"0", "1", "2", "3", "4", "5"}, 24 * time.Hour: {"0", "1", "2", "3"}} {
		dir := t.TempDir()
		for i := range 6 {
			build := filepath.Join(dir, fmt.Sprint(i))
			check(t, os.MkdirAll(filepath.Join(build, "scene"), 0o700))
			age(t, build, unused+time.Duration(i)*time.Minute)
		}
		pruneBuilds(dir)
		wantFiles(t, dir, want...)
	}
}
