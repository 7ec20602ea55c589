package engine

import "testing"

func TestNotebookTabsGetNoViewOfAGuest(t *testing.T) {
	picture := &Picture{Shared: []byte(`"table"`), Private: map[string][]string{`"king"`: {GuestPrefix + "a"}}}
	if got := string(forTabs(picture)); got != `"table"` {
		t.Errorf("got %s", got)
	}
	picture.Private[`"ace"`] = []string{GuestPrefix + "b", "tab"}
	const want = `{"type":"views","shared":"table","private":[{"origins":["tab"],"message":"ace"}]}`
	if got := string(forTabs(picture)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
