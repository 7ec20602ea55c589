package drawing

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// A Number is one as the SVG has it: with at least six significant digits.
//
// The top bit is the sign. From 0.01 up to 100,000 the rest counts the decimals
// that can be written, and elsewhere it is a float32. So numbers that are close
// have close codes, and a tab gets a short step in two bytes, exactly.
type Number uint32

const (
	signBit    = 1 << 31
	firstCount = 0x3c23d70a // 0.01 as a float32

	// Each power of ten is a band of six-digit counts. The last, from 1,000, is in hundredths.
	leastDigits = 100_000
	bandSize    = 900_000
	lastBand    = 5
	lastCount   = firstCount + lastBand*bandSize + 10_000_000 - leastDigits
)

var scales = [...]float64{1e7, 1e6, 1e5, 1e4, 1e3, 1e2}

// NumberOf rounds n, which must fit a float32.
func NumberOf(n float64) Number {
	size, sign := math.Abs(n), Number(math.Float64bits(n)>>32)&signBit
	if size == 0 {
		return 0
	}
	if size < 0.01 || size >= 100_000 {
		return sign | Number(math.Float32bits(float32(size)))
	}
	band := lastBand
	for band > 0 && size*scales[band] < leastDigits {
		band--
	}
	// The conversion keeps a processor from fusing the two steps, and rounding otherwise.
	digits := Number(float64(size*scales[band]) + 0.5)
	return sign | (firstCount + Number(band)*bandSize + digits - leastDigits)
}

// Append writes n without trailing zeros. In the usual range it takes a fraction
// of the time of strconv.
func (n Number) Append(out []byte) []byte {
	count := uint32(n &^ signBit)
	if count == 0 {
		return append(out, '0')
	}
	if count < firstCount || count > lastCount {
		return strconv.AppendFloat(out, float64(math.Float32frombits(uint32(n))), 'g', -1, 32)
	}
	if n&signBit != 0 {
		out = append(out, '-')
	}
	band := min((count-firstCount)/bandSize, lastBand)
	digits := eightDigits(count - firstCount - band*bandSize + leastDigits)
	places := int(band) + 1 // of the eight digits, how many are before the point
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
