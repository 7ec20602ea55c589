package pretty

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"
)

type score struct {
	Name string
	took time.Duration
}

type chain struct {
	Next *chain
	All  []chain
}

var asLines = strings.NewReplacer("</tr>", ";", "</th>", "|", "</td>", "|", "<p>", "(", "</p>", ")", "\n", "",
	"<table>", "", "</table>", "", "<thead>", "", "</thead>", "", "<tbody>", "", "</tbody>", "", "<tr>", "", "<th>", "", "<td>", "")

func TestTable(t *testing.T) {
	for _, test := range []struct {
		value any
		want  string
	}{
		{[]score{{"<b>", time.Second}}, "|Name|took|;0|&lt;b&gt;|1s|;"},
		{[1]score{{"a", 0}}, "|Name|took|;0|a|0s|;"},
		{[]*score{nil, {"a", 0}}, `|Name|took|;0|<td colspan="2">nil|;1|a|0s|;`},
		{map[string]score{"y": {"b", 0}, "x": {"a", 0}}, "key|Name|took|;x|a|0s|;y|b|0s|;"},
		{map[int]any{10: []int{1}, 9: "a", 11: nil}, "key|value|;9|a|;10|[]int{1}|;11|nil|;"},
		{url.Values{"q": {"a"}}, "key|value|;q|{&#34;a&#34;}|;"},
		{[][]string{{"name", "<age>"}, {"Ada"}}, "|0|1|;0|name|&lt;age&gt;|;1|Ada||;"},
		{[]map[string]any{{"b": 1, "<a>": "x"}, nil, {"c": nil}}, "|&lt;a&gt;|b|c|;0|x|1||;1||||;2|||nil|;"},
		{[][]string{{}}, ""},
		{[][]int{{1}}, ""},
		{nil, ""},
		{[]int{1}, ""},
		{[]score{}, ""},
		{map[int]int(nil), ""},
		{[]time.Time{{}}, ""},
		{[]error{errors.New("a")}, ""},
		{score{}, ""},
	} {
		markup, ok := Table(test.value)
		if got := asLines.Replace(markup); got != test.want || ok != (test.want != "") {
			t.Errorf("%#v gave %q, %v; want %q", test.value, got, ok, test.want)
		}
	}
}

func TestTableOfHugeAndCyclicValues(t *testing.T) {
	chains := make([]chain, 1_000_000)
	for i := range chains {
		chains[i] = chain{&chains[i], chains}
	}
	self := map[string]any{"long": strings.Repeat("é", 1<<20)}
	self["self"] = self
	for want, value := range map[string]any{"100 of 1000000 rows": chains, "é…": self} {
		if markup, _ := Table(value); !strings.Contains(markup, want) || len(markup) > 100_000 {
			t.Errorf("got %d bytes, want few that hold %q:\n%.500s", len(markup), want, markup)
		}
	}
}
