package play

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAnEndedLinkSaysWhatToDo(t *testing.T) {
	f := newFixture(t, "")
	f.server.Close()
	answer := httptest.NewRecorder()
	f.server.handler(f.page.site).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, f.url("/TOKEN/"), nil))
	if page := answer.Body.String(); answer.Code != http.StatusNotFound || !strings.Contains(page, "Ask whoever sent it") || !strings.Contains(page, "viewport") {
		t.Errorf("got %d, want 404 and advice that a phone can read:\n%s", answer.Code, page)
	}
}
