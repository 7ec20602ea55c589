package pretty

import (
	"fmt"
	"html"
	"reflect"
	"strings"
)

const (
	maxRows    = maxElements
	maxColumns = 30

	// A cell gets this much of the limits of a whole value.
	cellBytes  = 200
	cellValues = 20
	cellDepth  = 3
)

// Table returns a map, or a slice or array of structs, of lists of strings or of maps by name, as an HTML table. ok is
// false for any other value, an empty one, and one that describes itself.
func Table(value any) (markup string, ok bool) {
	v := reflect.ValueOf(value)
	if !v.IsValid() || describesItself(v.Type()) {
		return "", false
	}
	isMap := v.Kind() == reflect.Map
	if !isMap && v.Kind() != reflect.Slice && v.Kind() != reflect.Array || v.Len() == 0 {
		return "", false
	}
	t := table{record: recordType(v.Type().Elem())}
	switch {
	case isMap:
		t.head("key")
		entries := sortedEntries(v, maxSorted)
		for _, e := range entries[:min(len(entries), maxRows)] {
			t.row(cell(e.key), e.value)
		}
	case t.record != nil:
		t.head("")
		for i := range min(v.Len(), maxRows) {
			t.row(fmt.Sprint(i), v.Index(i))
		}
	default:
		g := gridOf(v)
		if g == nil || len(g.headings) == 0 {
			return "", false
		}
		t.writeGrid(g, v)
		return t.String(), true
	}
	t.end(v.Len())
	return t.String(), true
}

func describesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[error]()) || t.Implements(reflect.TypeFor[fmt.Stringer]())
}

// recordType returns the struct whose fields are the columns for elements of
// type t, or nil.
func recordType(t reflect.Type) reflect.Type {
	if describesItself(t) {
		return nil
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t.NumField() == 0 || hidden(t) {
		return nil
	}
	return t
}

type table struct {
	strings.Builder
	record reflect.Type // nil if there is one column of values
}

func (t *table) columns() int { return min(t.record.NumField(), maxColumns) }

func (t *table) put(tag, text string) {
	fmt.Fprintf(t, "<%s>%s</%[1]s>", tag, html.EscapeString(text))
}

func (t *table) head(corner string) {
	t.WriteString("<table>\n<thead><tr>")
	t.put("th", corner)
	if t.record == nil {
		t.put("th", "value")
	} else {
		for i := range t.columns() {
			t.put("th", t.record.Field(i).Name)
		}
	}
	t.WriteString("</tr></thead>\n<tbody>\n")
}

func (t *table) row(label string, v reflect.Value) {
	t.WriteString("<tr>")
	t.put("th", label)
	switch {
	case t.record == nil:
		t.put("td", cell(v))
	case isNil(v):
		fmt.Fprintf(t, `<td colspan="%d">nil</td>`, t.columns())
	default:
		record := addressable(reflect.Indirect(v))
		for i := range t.columns() {
			t.put("td", cell(fieldOf(record, i)))
		}
	}
	t.WriteString("</tr>\n")
}

func (t *table) end(rows int) {
	t.WriteString("</tbody>\n</table>")
	if rows > maxRows {
		t.put("p", fmt.Sprintf("%d of %d rows", maxRows, rows))
	}
	if t.record != nil && t.record.NumField() > maxColumns {
		t.put("p", fmt.Sprintf("%d of %d columns", maxColumns, t.record.NumField()))
	}
}

// cell returns v on one short line. A string has no quotes.
func cell(v reflect.Value) string {
	if v.Kind() == reflect.Interface && !v.IsNil() && v.Elem().Kind() == reflect.String {
		v = v.Elem()
	}
	var text string
	if v.Kind() == reflect.String && !describesItself(v.Type()) {
		text = v.String()
	} else {
		p := newPrinter()
		p.values, p.text, p.depth, p.sorted = maxValues-cellValues, maxText-cellBytes, maxDepth-cellDepth, maxElements
		text = p.value(v, element).line()
	}
	if kept, rest := split(text, cellBytes); rest != "" {
		return kept + ellipsis
	}
	return text
}
