package tree

import (
	"github.com/gamebook/gamebook/widgets/internal/foreign"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

// captureForeign has all of a value's own forms for an output, and the best that a frame can hold.
func captureForeign(v any, data foreign.Data) Picture {
	forms := foreign.Prepare(data)
	if _, hasText := forms.Bundle[foreign.Plain]; !hasText {
		forms.Bundle[foreign.Plain] = pretty.Value(v)
	}
	forms.Bundle[foreign.Plain] = pretty.Cut(forms.Bundle[foreign.Plain], maxTextBytes)
	p := Picture{Text: forms.Bundle[foreign.Plain]}
	if markup := forms.Markup(); markup != "" {
		p = captureSource(HTML, markup)
	} else if source := forms.Bundle["text/markdown"]; source != "" {
		p = captureSource(Markdown, source)
	}
	p.Forms = forms
	return p
}
