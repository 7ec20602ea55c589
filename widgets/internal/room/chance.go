//go:build !js

package room

import (
	"crypto/rand"
	"crypto/sha256"
)

func randomBytes() []byte {
	bytes := make([]byte, codeLength)
	_, _ = rand.Read(bytes) // It never fails.
	return bytes
}

func digest(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}
