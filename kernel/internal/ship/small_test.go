package ship

import "testing"

func TestJoinData(t *testing.T) {
	const header, before, after = "\x00asm\x01\x00\x00\x00", "\x01\x02ab", "\x00\x01z"
	for name, c := range map[string]struct{ section, want string }{
		"segments out of order": {"\x0b\x8e\x80\x80\x80\x00\x02\x00\x41\x05\x0b\x01c\x00\x41\x01\x0b\x02ab", "\x0b\x0c\x01\x00\x41\x00\x0b\x06\x00ab\x00\x00c"},
		"a passive segment":     {"\x0b\x04\x01\x01\x01c", "\x0b\x04\x01\x01\x01c"},
		"no data":               {},
	} {
		if got := string(joinData([]byte(header + before + c.section + after))); got != header+before+c.want+after {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
