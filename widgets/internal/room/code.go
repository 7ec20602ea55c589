package room

import (
	"crypto/rand"
	"crypto/sha256"
	"strings"
)

// letters has no vowels, so that a code spells no word, and no two that are easily taken for each other aloud.
const letters = "CFGHJKLMQRSTVWXZ"

const (
	codeLength = 8  // 32 bits
	soloLength = 16 // nobody reads these out, and two visitors must not share one
)

func spell(bytes []byte) string {
	for i, b := range bytes {
		bytes[i] = letters[int(b)%len(letters)]
	}
	return string(bytes)
}

func newCode() string {
	bytes := make([]byte, codeLength)
	_, _ = rand.Read(bytes) // It never fails.
	return spell(bytes)
}

func soloCode(origin string) string {
	sum := sha256.Sum256([]byte(origin))
	return spell(sum[:soloLength])
}

// cleanCode ignores case, spaces and dashes.
func cleanCode(typed string) string {
	return strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(typed, "-", " ")), ""))
}

func isCode(code string) bool { return len(code) == codeLength && strings.Trim(code, letters) == "" }
