package markup

import (
	"html"
	"regexp"
	"strings"
	"testing"
)

func TestCode(t *testing.T) {
	const want = `<pre><code>%test
<span class="keyword">if</span> a &lt; <span class="literal">1</span> { b(<span class="literal">&#34;&lt;i&gt;&#34;</span>) } <span class="comment">// é</span></code></pre>`
	if got := Code("%test\nif a < 1 { b(\"<i>\") } // é\n"); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzCodeKeepsTheText(f *testing.F) {
	for _, code := range []string{"!echo 'it's <b>", "x := `a\r\nb", "/* open", "//line a:9\n0x 1e"} {
		f.Add(code)
	}
	ours := regexp.MustCompile(`</?(pre|code|span)( class="\w+")?>`)
	f.Fuzz(func(t *testing.T, code string) {
		text := ours.ReplaceAllString(Code(code), "")
		if strings.Contains(text, "<") || html.UnescapeString(text) != strings.TrimRight(code, "\n") {
			t.Errorf("%q became %q", code, text)
		}
	})
}
