package codec

import (
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestValuesComeBackByFieldName(t *testing.T) {
	type before struct {
		gone  bool
		big   uint64
		far   float64
		when  time.Time
		table map[[2]int]*string
	}
	type after struct {
		table map[[2]int]*string
		when  time.Time
		far   float32
		big   uint64
		added int
	}
	want := after{table: map[[2]int]*string{{1, 2}: new("<é>")}, when: time.Unix(5, 0).UTC(), far: float32(math.Inf(1)), big: math.MaxUint64, added: 7}
	tree, err := new(Encoder).Encode(reflect.ValueOf(before{true, want.big, math.Inf(1), want.when, want.table}))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := Format(tree, "")
	parsed, err := Parse(append([]byte("\uFEFF"), text...))
	if err != nil {
		t.Fatal(err)
	}
	got := after{added: 7}
	if err := (Decoder{}).Decode(parsed, reflect.ValueOf(&got).Elem()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v from %s", got, err, text)
	}
}

func TestWhatIsNotDataIsNamed(t *testing.T) {
	for want, value := range map[string]any{
		"the field list[0].f is a func()": struct{ list []struct{ f func() } }{[]struct{ f func() }{{func() {}}}},
		"the field out is a os.File":      struct{ out *os.File }{os.Stdout},
	} {
		if _, err := new(Encoder).Encode(reflect.ValueOf(value)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
