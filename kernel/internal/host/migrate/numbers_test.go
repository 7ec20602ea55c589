package migrate

import (
	"math"
	"reflect"
	"testing"
)

func TestNumbersThatFit(t *testing.T) {
	for _, c := range []struct {
		from, want any
		fits       bool
	}{
		{3, 3.0, true}, {3.0, int8(3), true}, {255, uint8(255), true}, {0.1, float32(0.1), true}, {2 + 0i, 2, true}, {2, 2 + 0i, true},
		{uint64(math.MaxInt64), math.MaxInt64, true}, {math.Inf(1), float32(math.Inf(1)), true}, {1 << 24, float32(1 << 24), true},
		{0.5, 0, false}, {256, uint8(0), false}, {-1, uint(0), false}, {1e300, float32(0), false}, {2i, 0.0, false}, {1e300, 0, false},
		{uint64(math.MaxUint64), 0, false}, {math.NaN(), 0, false}, {math.Inf(-1), 0, false}, {1<<53 + 1, 0.0, false}, {1<<24 + 1, float32(0), false},
	} {
		got := reflect.New(reflect.TypeOf(c.want)).Elem()
		if fits := convertNumber(got, reflect.ValueOf(c.from), true); fits != c.fits || got.Interface() != c.want {
			t.Errorf("%T %[1]v as %T: got %v, fits %t", c.from, c.want, got, fits)
		}
	}
}
