package scene

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"github.com/gamebook/gamebook/internal/drawing"
)

// freeWriter keeps Write out of the methods of Canvas.
type freeWriter struct{ c *Canvas }

func (w freeWriter) Write(p []byte) (int, error) {
	w.c.reserve(len(p))
	w.c.freeMarkup = append(w.c.freeMarkup, p...)
	return len(p), nil
}

// A piece is a stretch of free drawing that becomes one shape.
type piece struct {
	role drawing.Role
	end  int64
}

// recordFree checks the free drawing since the last shape, and cuts it into whole
// elements. Groups, and what is still open for shapes to come, are cut into their tags.
func (c *Canvas) recordFree() {
	markup := c.freeMarkup
	if len(markup) == 0 {
		return
	}
	c.freeMarkup = markup[:0]
	var pieces []piece
	var starts []int // the pieces that are open
	for decoder := xml.NewDecoder(bytes.NewReader(markup)); ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			malformed(err)
		}
		next := piece{drawing.FreeLeaf, decoder.InputOffset()}
		switch token := token.(type) {
		case xml.StartElement:
			checkAttributes(token)
			c.open, starts, next.role = append(c.open, token.Name), append(starts, len(pieces)), drawing.FreeOpen
		case xml.EndElement:
			c.leave(token.Name)
			next.role = drawing.Close
			if last := len(starts) - 1; last >= 0 {
				if token.Name.Local != "g" || starts[last] == len(pieces)-1 {
					pieces, next.role = pieces[:starts[last]], drawing.FreeLeaf
				}
				starts = starts[:last]
			}
		case xml.CharData:
			if len(pieces) > 0 && len(bytes.TrimSpace(token)) == 0 {
				pieces, next.role = pieces[:len(pieces)-1], pieces[len(pieces)-1].role
			}
		}
		pieces = append(pieces, next)
	}
	if bytes.IndexByte(markup, drawing.Slot) >= 0 { // The decoder does not look into comments.
		malformed(errors.New("it has the character U+0000"))
	}
	start := int64(0)
	for _, p := range pieces {
		c.recorder.Add(p.role, markup[start:p.end], nil)
		start = p.end
	}
}

// leave ends the innermost element, which must have that name.
func (c *Canvas) leave(name xml.Name) {
	last := len(c.open) - 1
	if last < 0 {
		malformed(fmt.Errorf("unexpected end element </%s>", name.Local))
	}
	if c.open[last] != name {
		malformed(fmt.Errorf("element <%s> closed by </%s>", c.open[last].Local, name.Local))
	}
	c.open = c.open[:last]
}

// checkAttributes refuses a repeated one, which the decoder accepts and browsers do not.
func checkAttributes(element xml.StartElement) {
	for i, attr := range element.Attr {
		for _, earlier := range element.Attr[:i] {
			if earlier.Name == attr.Name {
				malformed(fmt.Errorf("<%s> has two %s attributes", element.Name.Local, attr.Name.Local))
			}
		}
	}
}

func malformed(err error) {
	panic(fmt.Errorf("scene: free drawing left the picture malformed: %w", err))
}
