package room

import (
	"encoding/binary"
	"hash/fnv"
	"math/rand/v2"
)

// The rooms of a web page are in one browser, with nobody to keep a code from. So it need not load package crypto.

func randomBytes() []byte { return binary.LittleEndian.AppendUint64(nil, rand.Uint64()) }

func digest(text string) []byte {
	hash := fnv.New128a()
	_, _ = hash.Write([]byte(text)) // A hash takes all.
	return hash.Sum(nil)
}
