package share

import (
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gamebook/gamebook/kernel/internal/engine"
)

func TestALinkLastsWhileItsCellSharesAgain(t *testing.T) {
	s := NewServer(fstest.MapFS{})
	defer s.Close()
	share := func(cell string) string {
		t.Helper()
		link, err := s.Share(cell, engine.Share{Widgets: []string{"game"}})
		if err != nil {
			t.Fatal(err)
		}
		url, _, _ := strings.Cut(link.Bundle["text/plain"], "\n")
		return url
	}
	answers := func(url string) bool {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodHead, url, nil)
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	first, other := share("cell"), share("other")
	s.Hold("cell")
	again := share("cell")
	s.EndHeld("cell")
	if again != first || !answers(first) {
		t.Errorf("%s became %s, or has ended", first, again)
	}
	s.Hold("cell")
	s.EndHeld("cell")
	if answers(first) || !answers(other) {
		t.Error("want only the link that was not shared again to end")
	}
	s.End("the host died")
	if again := share("other"); again != other || !answers(other) {
		t.Errorf("after the host died, %s became %s", other, again)
	}
}
