package play

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/gamebook/gamebook/internal/tabs"
)

func (f fixture) get(path string) (status int, body string) {
	answer := httptest.NewRecorder()
	f.server.handler(f.page.site).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, f.url(path), nil))
	return answer.Code, answer.Body.String()
}

// withSnake adds the page snake.html, and returns its game.
func (f fixture) withSnake() *logbook {
	game := &logbook{}
	snake := tabs.NewPage(game)
	snake.SetSections([]tabs.Section{{ID: "play", IsGame: true, Items: []tabs.Item{{Widget: "board"}}}})
	f.page.SetOthers(func(name string) (*tabs.Page, Head) {
		if name != "snake.html" {
			return nil, Head{}
		}
		return snake, Head{Title: "Snake", Preview: []byte("a snake")}
	})
	return game
}

func TestEachPageHasItsHead(t *testing.T) {
	f := newFixture(t, "https://games.example/go/")
	f.page.SetHead(Head{Title: `"Cat" <b>`, Preview: []byte("a cat")})
	f.withSnake()
	for path, want := range map[string]string{
		"/TOKEN/":                  "<title>&#34;Cat&#34; &lt;b&gt;</title>",
		"/TOKEN/preview.png":       "a cat",
		"/TOKEN/icon.svg":          "<svg",
		"/TOKEN/snake.html":        `og:image" content="` + f.page.Link() + `snake.preview.png"`,
		"/TOKEN/snake.preview.png": "a snake",
	} {
		if status, body := f.get(path); status != http.StatusOK || !strings.Contains(body, want) {
			t.Errorf("%s gave %d, and no %s in\n%s", path, status, want, body)
		}
	}
	for _, path := range []string{"/TOKEN/pong.html", "/TOKEN/pong.preview.png", "/TOKEN/a/snake.html", "/TOKEN/socket?page=pong.html", "/TOKEN/none.js"} {
		if status, _ := f.get(path); status != http.StatusNotFound {
			t.Errorf("%s gave %d", path, status)
		}
	}
}

func TestAnotherPageHasItsOwnGameAndEndsWithTheLink(t *testing.T) {
	const secret = "0123456789abcdef"
	f := newFixture(t, "")
	snake := f
	snake.game = f.withSnake()
	conn, err := f.dial(secret + "&page=snake.html")
	f.must(err)
	snake.await(f.page.originOf(secret) + " sees board true")
	if calls := f.game.all(); len(calls) > 0 {
		t.Errorf("the front page's game got %q", calls)
	}
	f.server.ClosePage(f.page)
	for err == nil {
		_, _, err = conn.Read(t.Context())
	}
	if websocket.CloseStatus(err) != finalClose {
		t.Errorf("the socket ended with %v", err)
	}
}

func TestSiblingsShareAPortAndNothingElse(t *testing.T) {
	f := newFixture(t, "")
	sibling := f.server.Sibling()
	page, err := sibling.Open(Place{})
	f.must(err)
	if page.site != f.page.site {
		t.Errorf("%s is not on the port of %s", page.Link(), f.page.Link())
	}
	sibling.Close()
	if f.server.find(page.token) != nil || f.server.find(f.page.token) == nil {
		t.Error("Close must end the sibling's page, and no other")
	}
}

func TestStaticFiles(t *testing.T) {
	files := StaticFiles("snake.html", Head{Title: "Snake", Preview: []byte("a snake")})
	names := slices.Sorted(maps.Keys(files))
	if !slices.Equal(names, []string{"icon.svg", "page.css", "snake.html", "snake.preview.png"}) {
		t.Errorf("the files are %q", names)
	}
	for _, name := range names {
		if name != "snake.html" && !strings.Contains(string(files["snake.html"]), `"`+name+`"`) {
			t.Errorf("the page does not use %s", name)
		}
	}
}
