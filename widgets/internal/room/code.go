package room

import "strings"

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

func newCode() string { return spell(randomBytes()[:codeLength]) }

func soloCode(origin string) string { return spell(digest(origin)[:soloLength]) }

// cleanCode ignores case, spaces and dashes.
func cleanCode(typed string) string {
	return strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(typed, "-", " ")), ""))
}

func isCode(code string) bool { return len(code) == codeLength && strings.Trim(code, letters) == "" }
