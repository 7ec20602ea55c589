package scene

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// finite reports whether the numbers fit the float32 in which browsers draw.
func finite(numbers ...float64) bool {
	for _, n := range numbers {
		if !(math.Abs(n) <= math.MaxFloat32) { // true for NaN
			return false
		}
	}
	return true
}

// appendNumber writes at least six significant digits, without trailing zeros.
// In the usual range it takes a fraction of the time of strconv.
func appendNumber(out []byte, n float64) []byte {
	size := math.Abs(n)
	if digit := byte(n); n >= 0 && n < 10 && float64(digit) == n {
		return append(out, '0'+digit)
	}
	if size < 0.01 || size >= 100_000 {
		return strconv.AppendFloat(out, n, 'g', -1, 32)
	}
	if n < 0 {
		out = append(out, '-')
	}
	places, scale := 6, 100.0 // of the eight digits, how many are before the point
	for size*scale < 100_000 {
		places, scale = places-1, scale*10
	}
	// The conversion keeps a processor from fusing the two steps, and rounding otherwise.
	digits := eightDigits(uint32(float64(size*scale) + 0.5))
	zeros := min(bits.TrailingZeros64(digits)/8, places-1)
	out = appendDigits(out, digits>>(8*uint(zeros)), places-zeros)
	if fraction := digits >> (8 * uint(places)); fraction != 0 {
		out = appendDigits(append(out, '.'), fraction, (bits.Len64(fraction)+7)/8)
	}
	return out
}

// eightDigits returns a decimal digit of n in each byte, the first in the lowest.
// It halves all groups of digits at once, dividing by multiplication.
func eightDigits(n uint32) uint64 {
	fours := uint64(n/10_000) | uint64(n%10_000)<<32
	hundreds := fours * 10486 >> 20 & 0x7f_0000_007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0xf_000f_000f_000f
	return tens | (twos-10*tens)<<8
}

func appendDigits(out []byte, digits uint64, count int) []byte {
	return binary.LittleEndian.AppendUint64(out, digits|0x3030_3030_3030_3030)[:len(out)+count]
}
