package patch

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"
)

// The texts are walked side by side, in time that grows with their length. A
// tag is all from one < to the next, and a field ends there or at a quote or an
// escape, as an attribute's value does. A tag that differs is first looked for
// elsewhere in the old text, since shapes may have come or gone before it.
// Failing that, the fields that differ are replaced.
const (
	// minTagBytes keeps the likes of </g> from drawing the cursor away.
	minTagBytes = 24
	// Where all shapes move, the search finds nothing. After searchMisses in a
	// row, it is made only for every searchStride-th difference.
	searchMisses = 16
	searchStride = 16
	// An old field is read only this much further than the new one is long.
	maxFieldExcess = 1024
)

type differ struct {
	writer
	old    []byte
	tags   []tag // a hash table of the old tags; empty until it is needed
	misses int
}

type tag struct{ hash, end uint32 } // end is 0 in a free place

var (
	differs = sync.Pool{New: func() any { return new(differ) }}
	seed    = maphash.MakeSeed()
)

// Between returns before, the patch that makes next from old, and after. Both
// texts must be in [ASCII].
func Between(before string, old, next []byte, after string) []byte {
	d := differs.Get().(*differ)
	defer differs.Put(d)
	d.out, d.old, d.tags, d.misses = append(append(d.out[:0], before...), '['), old, d.tags[:0], 0
	d.walk(slices.Clip(next)) // plainEdit reads up to the capacity.
	d.old = nil
	d.out[len(d.out)-1] = ']'
	return bytes.Clone(append(d.out, after...))
}

func (d *differ) walk(next []byte) {
	old := d.old
	at, cursor, searched := 0, 0, 0
	for {
		keep := commonPrefix(old[cursor:], next[at:])
		if at, cursor = at+keep, cursor+keep; at == len(next) {
			d.edit(keep, 0, nil)
			return
		}
		if at >= searched && d.shouldSearch() {
			searched = endOfTag(next, at)
			if end, found := d.search(next[:searched]); found {
				place := end - (searched - at)
				d.edit(keep, place-cursor, nil)
				cursor = place
				continue
			}
		}
		insert := next[at : at+fieldLength(next[at:])]
		drop := old[cursor : cursor+fieldLength(old[cursor:min(len(old), cursor+len(insert)+maxFieldExcess)])]
		switch {
		case cursor == len(old) || old[cursor] == '<':
			insert = next[at:endOfTag(next, at)]
			d.edit(keep, 0, insert)
		case next[at] == '<':
			drop = old[cursor:endOfTag(old, cursor)]
			d.edit(keep, len(drop), nil)
		case len(insert)+len(drop) == 0:
			insert, drop = next[at:at+1], old[cursor:cursor+1]
			d.edit(keep, 1, insert)
		default:
			if len(insert) > minTagBytes { // A short common end is not worth the time.
				same := commonSuffix(insert, drop)
				insert, drop = insert[:len(insert)-same], drop[:len(drop)-same]
			}
			d.plainEdit(keep, len(drop), insert)
		}
		at, cursor = at+len(insert), cursor+len(drop)
	}
}

// fieldLength counts the bytes before the first that is < or needs an escape in JSON.
func fieldLength(text []byte) int {
	const ones = 0x0101_0101_0101_0101
	n := 0
	for ; n+8 <= len(text); n += 8 {
		// In ASCII, a subtraction sets the top bit only of a byte that was too small, or after one.
		word := binary.LittleEndian.Uint64(text[n:])
		ends := (word - ' '*ones) | (word ^ '<'*ones - ones) | (word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones)
		if ends &= 0x80 * ones; ends != 0 {
			return n + bits.TrailingZeros64(ends)/8
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] != '<' && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}

func endOfTag(text []byte, within int) int {
	if i := bytes.IndexByte(text[within+1:], '<'); i >= 0 {
		return within + 1 + i
	}
	return len(text)
}

func (d *differ) shouldSearch() bool {
	d.misses++
	return d.misses <= searchMisses || d.misses%searchStride == 0
}

// search returns where the last tag of text ends in the old text.
func (d *differ) search(text []byte) (end int, found bool) {
	wanted := text[max(0, bytes.LastIndexByte(text, '<')):]
	if len(wanted) < minTagBytes {
		return 0, false
	}
	if len(d.tags) == 0 {
		d.index()
	}
	end = int(d.place(wanted).end)
	if !bytes.HasSuffix(d.old[:end], wanted) {
		return 0, false
	}
	d.misses = 0
	return end, true
}

func (d *differ) index() {
	size := 2 << bits.Len(uint(min(bytes.Count(d.old, []byte("<"))+1, len(d.old)/minTagBytes)))
	d.tags = slices.Grow(d.tags, size)[:size]
	clear(d.tags)
	for start := 0; start < len(d.old); {
		end := endOfTag(d.old, start)
		if end-start >= minTagBytes {
			if t := d.place(d.old[start:end]); t.end == 0 {
				t.end = uint32(end)
			}
		}
		start = end
	}
}

// place returns the entry for the hash of text, which may be a free one.
func (d *differ) place(text []byte) *tag {
	hash := uint32(maphash.Bytes(seed, text))
	for i := hash; ; i++ {
		if t := &d.tags[i&uint32(len(d.tags)-1)]; t.end == 0 || t.hash == hash {
			t.hash = hash
			return t
		}
	}
}

func commonPrefix(a, b []byte) int {
	n, most := 0, min(len(a), len(b))
	for ; n+8 <= most; n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
