package drawing

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") } // The command line overrides it.

func TestAListIsTheSameWhateverWasRecordedBeforeOrAfter(t *testing.T) {
	markups := []string{"<a/>", "<b x=\"\x00\"/>", "<c/>", "<d>" + strings.Repeat("long", maxKnownBytes/4) + "</d>"}
	record := func(r *Recorder, shapes []int) *List {
		for i, shape := range shapes {
			numbers := []Number{Number(i)}[:NewForm(Leaf, markups[shape]).Slots]
			r.Add(Leaf, []byte(markups[shape]), numbers)
		}
		return r.Finish(1, 1)
	}
	rapid.Check(t, func(t *rapid.T) {
		scenes := rapid.SliceOf(rapid.SliceOfN(rapid.IntRange(0, len(markups)-1), 0, 3)).Draw(t, "scenes")
		var used Recorder
		var lists []*List
		for _, shapes := range scenes {
			lists = append(lists, record(&used, shapes))
		}
		for i, shapes := range scenes {
			if want := record(new(Recorder), shapes); !lists[i].Equal(want) {
				t.Fatalf("list %d is %.40v, want %.40v", i, lists[i], want)
			}
		}
	})
}
