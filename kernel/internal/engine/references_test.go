package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A reference leads, in the variable X, to something in the variable world. follows is an
// expression that is true if it still does.
type reference struct{ declare, follows string }

var references = []reference{
	{"X := (*Metres)(&world.x)", "X == (*Metres)(&world.x)"},
	{"X := (*[2]int)(world.row[1:])", "&X[0] == &world.row[1]"},
	{"X := world.row[2:]", "&X[0] == &world.row[2]"},
	{`X := log.New(&world.out, "", 0)`, "X.Writer() == &world.out"},
	{"X := bufio.NewWriter(&world.out)", "func() bool { n := world.out.Len(); X.WriteByte(1); X.Flush(); return world.out.Len() > n }()"},
	{`X := flag.NewFlagSet("", 0); X.IntVar(&world.row[0], "n", 0, "")`, `func() bool { world.row[0] = 0; X.Set("n", "5"); return world.row[0] == 5 }()`},
	{"X := weak.Make(world)", "X.Value() == world"},
	{"X := weak.Make(&world.x)", "X.Value() == &world.x"},
	{"X := unique.Make(&world.x)", "X == unique.Make(&world.x)"},
	{"X := unsafe.Pointer(&world.x)", "X == unsafe.Pointer(&world.x)"},
	{`X := fmt.Errorf("%w", errors.Join(world))`, "errors.Is(X, world)"},
	{"X := context.WithValue(context.Background(), 0, world)", "X.Value(0) == world"},
	{"X := new(sync.Map); X.Store(world, &world.x)", "func() bool { v, _ := X.Load(world); return v == &world.x }()"},
	{"X := make(chan any, 1); X <- world", "func() bool { v := <-X; X <- v; return v == world }()"},
	{"X := map[any]int{world: 1}", "X[world] == 1"},
	{"X := list.New(); X.PushBack(world)", "X.Front().Value == world"},
	{"X := reflect.ValueOf(world)", "X.Interface() == world"},
	{"X := &exec.Cmd{Stdout: &world.out}", "X.Stdout == &world.out"},
	{"X := world.counts", "func() bool { world.mu.Lock(); defer world.mu.Unlock(); X[-1]++; return world.counts[-1] == X[-1] }()"},
}

func shuffled(r *rand.Rand, always, sometimes []string) []string {
	items := slices.Concat(always, slices.DeleteFunc(slices.Clone(sometimes), func(string) bool { return r.IntN(2) == 0 }))
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func worldCell(r *rand.Rand) string {
	fields := shuffled(r, []string{"x float64", "row [4]int", "out bytes.Buffer", "mu sync.Mutex", "counts map[int]int", "total int", "mood Mood", "seen map[Mood]string"},
		[]string{"name string", "flag bool"})
	return "type World struct{ " + strings.Join(fields, "; ") + ` }
func (w *World) Error() string { return "" }
func (w *World) Count(k int) { w.mu.Lock(); w.counts[k%50]++; w.total++; w.mu.Unlock() }`
}

func moodCell(r *rand.Rand) string {
	names := shuffled(r, []string{"Calm", "Angry", "Glad"}, []string{"Sad", "Bored"})
	return "const (\n" + names[0] + " Mood = iota\n" + strings.Join(names[1:], "\n") + "\n)"
}

const busyCell = "go func(w *World, ctx context.Context) { for i := 0; ctx.Err() == nil; i++ { w.Count(i); runtime.Gosched() } }(world, widgets.Context())"

// The lock keeps the map and the total in step, whatever was under way when they moved.
const worldCheck = `func() {
	for i := range 2000 { world.Count(i) }
	world.mu.Lock()
	defer world.mu.Unlock()
	sum := 0
	for k, n := range world.counts { if k >= 0 { sum += n } }
	fmt.Println(sum == world.total && world.mood == Angry && world.seen[Calm] == "calm" && world.seen[Glad] == "glad")
}()
`

func TestEachReferenceFollowsOrIsNamed(t *testing.T) {
	t.Parallel()
	for seed := range uint64(max(1, *histories/2)) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r, s := rand.New(rand.NewPCG(seed, 3)), newSession(t, []Options{{}, {}, mixedLinkers(seed)}[seed%3])
			s.must("", "import (\"bufio\"; \"container/list\"; \"os/exec\"; \"unique\"; \"weak\")\ntype Metres float64\ntype Mood uint8")
			s.must("mood", moodCell(r))
			s.must("world", worldCell(r))
			s.must("", `world := &World{counts: map[int]int{}, mood: Angry, seen: map[Mood]string{Calm: "calm", Glad: "glad"}}`)
			for range 6 {
				code, checks, held := "", worldCheck, r.Perm(len(references))[:8]
				for i, kind := range held {
					spell := strings.NewReplacer("X", fmt.Sprint("held", i)).Replace
					code, checks = code+spell(references[kind].declare)+";\n", checks+"fmt.Println("+spell(references[kind].follows)+")\n"
				}
				s.must("references", code)
				s.must("busy", []string{busyCell, ""}[r.IntN(2)])
				id, change := "world", worldCell(r)
				if r.IntN(3) == 0 {
					id, change = "mood", moodCell(r)
				}
				said, err := s.try(t.Context(), id, change)
				if err != nil {
					t.Fatalf("%s\n%s", change, report(err))
				}
				results := strings.Fields(s.must("", checks))
				if results[0] != "true" {
					t.Fatalf("the world is not as it was after\n%s", change)
				}
				for i, kind := range held {
					if isNamed := strings.Contains(said.notices.String(), fmt.Sprintf("  held%d: ", i)); results[1+i] != "true" && !isNamed {
						t.Errorf("%s neither follows nor is named in %q", references[kind].declare, &said.notices)
					}
				}
			}
		})
	}
}
