package session

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/foreign"
)

// showForms displays a value that has just been captured, so its memory is still safe to read.
func (w *Widgets) showForms(forms *foreign.Forms, result bool) {
	bundle, structured := maps.Clone(forms.Bundle), maps.Clone(forms.Structured)
	if len(forms.Metadata) > 0 {
		structured[bridge.MetadataKey] = forms.Metadata
	}
	for format, content := range structured {
		text, err := json.Marshal(content)
		if err != nil {
			w.host.Notice(fmt.Sprintf("The %s of this value is left out: %v", format, err))
			continue
		}
		bundle[format] = string(text)
	}
	w.host.Display(bundle, result)
}
