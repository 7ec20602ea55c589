package engine

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var histories = flag.Int("histories", 6, "how many random histories to compare with go run")

// A model is what a notebook should hold after a history of edits. It can write
// itself as cells, or as one program that never knew the history.
type model struct {
	*rand.Rand
	cells     map[string]string // the declarations, by cell id
	fields    map[string][]modelField
	variables []*modelVariable
}

type modelField struct{ name, kind string }

type modelVariable struct {
	typeName string
	form     form
	values   map[string]int // of the fields that have survived
}

// A form keeps a value, written V, of type T in a variable X, and looks at it
// in the ways that go wrong when two plugins disagree.
type form struct{ hold, observe string }

var forms = []form{
	{"V", "X, X == V, X.area()"},
	{"&V", "*X, reflect.TypeOf(X).NumMethod(), Shape(X).area()"},
	{"any(V)", "X, X == any(V), is[T](X), is[fmt.Stringer](X), reflect.TypeOf(X) == reflect.TypeOf(V)"},
	{"any(V).(Shape)", "X.area(), X == Shape(V), is[T](X), which(X)"},
	{`fmt.Errorf("%w", any(V))`, "errors.Is(X, V), errors.As(X, new(T)), errors.Unwrap(X)"},
	{`map[T]int{V: 1}`, "X[V], X"},
	{`map[Shape]int{any(V).(Shape): 1}`, "X[V], len(X)"},
	{`map[any][]T{V: {V}}`, "X[V], len(X)"},
	{"wrap(V)", "X, X == wrap(V), is[Box[T]](X), X.(interface{ Get() T }).Get()"},
	{"reflect.Append(reflect.Zero(reflect.SliceOf(reflect.TypeOf(V))), reflect.ValueOf(V)).Interface()", "X.([]T), asJSON(X)"},
	{"[]any{&V, struct{ in T }{V}, [1]T{V}}", "*X[0].(*T), X[1] == struct{ in T }{V}, X[2].([1]T)"},
}

const modelHelpers = `type Shape interface{ area() int }
func is[T any](v any) bool { _, ok := v.(T); return ok }
func which(s Shape) string {
	switch s.(type) {
	case A:
		return "A"
	case B:
		return "B"
	}
	return "neither"
}
func total(a A, b *B) (n int) {
	for i := range 3 {
		n += a.area() + b.area()*bias(i)
	}
	return n
}
func asJSON(v any) string { data, _ := json.Marshal(v); return string(data) }
`

// modelWorker is under way throughout a history.
const modelWorker = `ask, answer := make(chan bool), make(chan int)
go func() {
	for range ask {
		n := 0
		for i := range 3 {
			n += bias(i) * factor
		}
		answer <- n
	}
}()
`

func pick[T any](m *model, items ...T) T { return items[m.IntN(len(items))] }

func (m *model) editType(name string) string {
	m.fields[name] = nil
	for _, i := range m.Perm(4)[:1+m.IntN(4)] {
		m.fields[name] = append(m.fields[name], modelField{string("aBcD"[i]), pick(m, "int", "int8", "uint32", "float64")})
	}
	code := "type " + name + " struct {\n"
	for _, f := range m.fields[name] {
		code += f.name + " " + f.kind + "\n"
	}
	if name == "B" && m.IntN(2) == 0 {
		code += "inner [1]A\n"
	}
	for _, v := range m.variables {
		maps.DeleteFunc(v.values, func(field string, _ int) bool {
			return v.typeName == name && !slices.ContainsFunc(m.fields[name], func(f modelField) bool { return f.name == field })
		})
	}
	code += fmt.Sprintf("}\nfunc (v %s) area() int { return scale(%d) + int(v.%s) }\n", name, m.IntN(9), m.fields[name][0].name)
	if m.IntN(2) == 0 {
		code += fmt.Sprintf("func (%s) String() string { return \"string %d\" }\n", name, m.IntN(9))
	}
	return code
}

// edit returns a new text for a cell of declarations.
func (m *model) edit(id string) string {
	switch n := m.IntN(9); id {
	case "constant":
		return fmt.Sprintf("%s factor = %d\n", pick(m, "const", "const", "var"), n)
	case "function":
		body := fmt.Sprintf(pick(m, "func() int { return x*factor + %d }()", "x*factor + bias(%d)"), n)
		return fmt.Sprintf("func scale(x int%s) int { return %s }\n", pick(m, "", ", _ ...string"), body)
	case "bias":
		return fmt.Sprintf("func bias(x int) int { return %s + %d }\n", pick(m, "x", "x*factor", "int(math.Abs(float64(x)))", "len(fmt.Sprint(x))"), n)
	case "generic":
		return fmt.Sprintf("type Box[T any] struct{ %s }\nfunc (b Box[T]) Get() T { _ = %d; return b.item }\nfunc wrap[T any](v T) any { return Box[T]{item: v} }\n",
			pick(m, "item T", "tag string; item T", "item T; n int8"), n)
	case "A", "B":
		return m.editType(id)
	case "helpers":
		return modelHelpers
	default: // A method in a cell of its own.
		return fmt.Sprintf("func (v %s) Error() string { return fmt.Sprintf(\"%d %%#v\", v) }\n", id[:1], n)
	}
}

func (v *modelVariable) spell(text string, index int) string {
	literal := v.typeName + "{"
	for _, field := range slices.Sorted(maps.Keys(v.values)) {
		literal += fmt.Sprintf("%s: %d, ", field, v.values[field])
	}
	var out strings.Builder
	isLetter := func(i int) bool { return 0 <= i && i < len(text) && 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z' }
	for i := range len(text) {
		replacement, ok := map[byte]string{'V': literal + "}", 'T': v.typeName, 'X': fmt.Sprint("x", index)}[text[i]]
		if !ok || isLetter(i-1) || isLetter(i+1) {
			replacement = text[i : i+1]
		}
		out.WriteString(replacement)
	}
	return out.String() + "\n"
}

// declareVariable makes a new variable, or declares one again.
func (m *model) declareVariable() string {
	v := &modelVariable{pick(m, "A", "B"), pick(m, forms...), map[string]int{}}
	for _, f := range m.fields[v.typeName] {
		v.values[f.name] = m.IntN(100)
	}
	index := len(m.variables)
	if index > 0 && m.IntN(5) == 0 {
		index = m.IntN(index)
	} else {
		m.variables = append(m.variables, nil)
	}
	m.variables[index] = v
	return v.spell("X := "+v.form.hold, index)
}

func (m *model) observations() (code string) {
	for i, v := range m.variables {
		code += v.spell(`fmt.Printf("%#v\n", fmt.Sprintln(reflect.TypeOf(X), `+v.form.observe+"))", i)
	}
	return code + "ask <- true\nfmt.Println(<-answer, total(A{}, &B{}))\n"
}

func (m *model) goRun(t *testing.T) string {
	source := "package main\nimport (\"encoding/json\"; \"errors\"; \"fmt\"; \"math\"; \"reflect\")\nvar _, _, _ = errors.Is, math.Abs, reflect.TypeOf\n"
	source += strings.Join(slices.Collect(maps.Values(m.cells)), "") + "func main() {\n" + modelWorker
	for i, v := range m.variables {
		source += v.spell("X := "+v.form.hold, i)
	}
	source += m.observations() + "}\n"
	path := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("go", "run", path).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, output, source)
	}
	return string(output)
}

func TestHistoriesPrintWhatGoRunPrints(t *testing.T) {
	t.Parallel()
	ids := []string{"constant", "bias", "function", "generic", "A", "B", "A.Error", "B.Error", "helpers"}
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newSession(t, []Options{{}, {}, mixedLinkers(seed)}[seed%3])
			m := &model{Rand: rand.New(rand.NewPCG(seed, 1)), cells: map[string]string{}, fields: map[string][]modelField{}}
			history := ""
			run := func(id, code string) string {
				history += "-- cell " + id + " --\n" + code
				return s.must(id, code)
			}
			defer func() {
				if t.Failed() {
					t.Log(history)
				}
			}()
			for _, id := range ids {
				m.cells[id] = m.edit(id)
				run(id, m.cells[id])
			}
			run("", modelWorker)
			for range 3 {
				run("", m.declareVariable())
				for range 7 {
					switch id := pick(m, append(ids, "A", "B", "A")...); m.IntN(5) {
					case 0, 1:
						run("", m.declareVariable())
					case 2:
						run(id, m.cells[id])
					default:
						m.cells[id] = m.edit(id)
						run(id, m.cells[id])
					}
				}
				if got, want := run("", m.observations()), m.goRun(t); got != want {
					t.Fatalf("the notebook printed\n%s\nand go run\n%s", got, want)
				}
			}
		})
	}
}
