package pretty

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// A grid is the columns of a table whose rows are lists of strings, or maps by name.
type grid struct {
	headings []string
	// at returns the zero Value where a row has no such column.
	at func(row reflect.Value, column int) reflect.Value
}

// gridOf looks at the rows that are shown. It returns nil for rows of any other type.
func gridOf(rows reflect.Value) *grid {
	t, shown := rows.Type().Elem(), min(rows.Len(), maxRows)
	switch {
	case describesItself(t):
	case (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.String:
		g := &grid{at: func(row reflect.Value, column int) reflect.Value {
			if column >= row.Len() {
				return reflect.Value{}
			}
			return row.Index(column)
		}}
		for i := range shown {
			for len(g.headings) < rows.Index(i).Len() {
				g.headings = append(g.headings, fmt.Sprint(len(g.headings)))
			}
		}
		return g
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		seen := map[string]bool{}
		for i := range shown {
			for _, e := range sortedEntries(rows.Index(i), maxSorted) {
				seen[e.key.String()] = true
			}
		}
		names := slices.Sorted(maps.Keys(seen))
		return &grid{names, func(row reflect.Value, column int) reflect.Value {
			return row.MapIndex(reflect.ValueOf(names[column]).Convert(t.Key()))
		}}
	}
	return nil
}

func (t *table) writeGrid(g *grid, rows reflect.Value) {
	headings := g.headings[:min(len(g.headings), maxColumns)]
	t.WriteString("<table>\n<thead><tr><th></th>")
	for _, heading := range headings {
		t.put("th", cell(reflect.ValueOf(heading)))
	}
	t.WriteString("</tr></thead>\n<tbody>\n")
	for i := range min(rows.Len(), maxRows) {
		t.WriteString("<tr>")
		t.put("th", fmt.Sprint(i))
		for column := range headings {
			text := ""
			if v := g.at(rows.Index(i), column); v.IsValid() {
				text = cell(v)
			}
			t.put("td", text)
		}
		t.WriteString("</tr>\n")
	}
	t.end(rows.Len())
	if len(g.headings) > maxColumns {
		t.put("p", fmt.Sprintf("%d of %d columns", maxColumns, len(g.headings)))
	}
}
