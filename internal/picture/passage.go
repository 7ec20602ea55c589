package picture

import "strconv"

// A Passage has one guest see a widget of its own choosing, such as a room, in place of a portal.
// That widget's pictures go by themselves, so a busy room costs the others nothing.
type Passage struct {
	Origin, Portal string
	To             string // empty to see the portal again
}

// passagesWidget is the id of no widget.
const passagesWidget = "passages"

// OfPassages packs passages, so that they travel in order with other pictures.
func OfPassages(passages []Passage) Picture {
	parts := make([]Part, len(passages))
	for i, p := range passages {
		parts[i] = Part{Kind: Text, Data: p.To, Surface: p.Portal, Halt: p.Origin}
	}
	return Picture{Widget: passagesWidget, Views: []View{{Parts: parts}}}
}

// Passages undoes OfPassages. Any other picture has none.
func (p Picture) Passages() (passages []Passage) {
	if p.Widget != passagesWidget {
		return nil
	}
	for _, part := range p.Views[0].Parts {
		passages = append(passages, Passage{Origin: part.Halt, Portal: part.Surface, To: part.Data})
	}
	return passages
}

// PortalState returns the State of the part that opens a portal.
func PortalState(id string) string { return strconv.Quote(id) }
