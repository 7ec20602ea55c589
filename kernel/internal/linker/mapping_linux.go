package linker

import (
	"errors"
	"os"
	"syscall"
)

// mapFile spares reading an archive of megabytes for a few of its symbols.
func mapFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	return data, errors.Join(err, file.Close())
}

func unmapFile(data []byte) { _ = syscall.Munmap(data) } // It is a whole mapping.
