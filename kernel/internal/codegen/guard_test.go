package codegen

import (
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// What the generated code does is tested by the engine's scenarios.

func TestLoadedNameCannotChangeItsMeaning(t *testing.T) {
	p := New()
	load := func(layout string) error {
		p.units.Set("T", &unit{key: "T", kind: notebook.Type, symbol: "T1", head: "type T1 int", layout: layout})
		_, err := p.emit(&unit{bodyRefs: []string{"T"}}, nil)
		return err
	}
	for range 2 {
		if err := load("int"); err != nil {
			t.Fatal(err)
		}
	}
	if err := load("string"); err == nil || !strings.Contains(err.Error(), "T would get a second meaning") {
		t.Errorf("got %v", err)
	}
}
