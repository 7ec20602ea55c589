package hosted

import (
	"strings"
	"testing"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
)

func TestALayoutHasAStillForm(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, w *Widgets) {
		w.Result(widgets.Grid(2, "<a>", widgets.NewCheckbox("<b>", true)))
		bundle := host.Record().Displays[0].Bundle
		if html := bundle["text/html"]; !strings.HasSuffix(html, `repeat(2,1fr)"><pre>&lt;a&gt;</pre><pre>[&lt;b&gt;: true]</pre></div>`) {
			t.Errorf("the HTML is %s", html)
		}
		if text := bundle["text/plain"]; text != "<a>\n[<b>: true]" {
			t.Errorf("the text is %q", text)
		}
	})
}
