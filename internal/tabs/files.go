package tabs

import (
	"encoding/binary"

	"github.com/gamebook/gamebook/internal/picture"
)

// A shelf has the newest version of each file that a widget has named, by name.
type shelf map[string]picture.File

func (p *Page) shelve(next picture.Picture) {
	for _, view := range next.Views {
		for _, f := range view.Files {
			if len(f.Data) == 0 {
				continue
			}
			if p.shelves[next.Widget] == nil {
				p.shelves[next.Widget] = shelf{}
			}
			p.shelves[next.Widget][f.Name] = p.oneCopyOf(f)
		}
	}
}

// oneCopyOf lets all the rooms of a game share a file's memory.
func (p *Page) oneCopyOf(f picture.File) picture.File {
	for _, other := range p.shelves {
		if other[f.Name].Hash == f.Hash {
			return other[f.Name]
		}
	}
	return f
}

// shelved looks for a file at a widget, and in the rooms that t is in.
func (t *Tab) shelved(widget string, named picture.File) picture.File {
	for _, passage := range t.page.passages[t.origin] {
		if f := t.page.shelves[passage.to.id][named.Name]; f.Hash == named.Hash {
			return f
		}
	}
	return t.page.shelves[widget][named.Name]
}

// filesFor returns those that a picture names and t lacks, and counts them as sent. So a tab
// gets no file but those of its own view. The picture must wait unless ok.
func (t *Tab) filesFor(c *choice) (files []picture.File, ok bool) {
	for _, view := range c.Views {
		for _, named := range view.Files {
			if t.files[named.Name] == named.Hash {
				continue
			}
			f := t.shelved(c.Widget, named)
			if f.Hash != named.Hash {
				t.askForFiles(c.Widget)
				return nil, false
			}
			files = append(files, f)
		}
	}
	delete(t.asked, c.Widget)
	unique := files[:0]
	for _, f := range files {
		if t.files[f.Name] != f.Hash {
			t.files[f.Name], unique = f.Hash, append(unique, f)
		}
	}
	return unique, true
}

// forgetFiles has those of a widget sent again, as a notebook's new tab lacks what the others have had.
func (t *Tab) forgetFiles(widget string, last *choice) {
	for name := range t.page.shelves[widget] {
		delete(t.files, name)
	}
	for _, view := range last.Views {
		for _, f := range view.Files {
			delete(t.files, f.Name)
		}
	}
}

// askForFiles is for those that were published before the page had the widget. A notebook's views ask for themselves.
func (t *Tab) askForFiles(widget string) {
	if !t.asked[widget] && t.origin != Notebook {
		t.asked[widget] = true
		t.page.game.GuestArrived(t.origin, widget, true)
	}
}

func appendFile(out []byte, f picture.File) []byte {
	id := f.Hash + " " + f.Type + " " + f.Name
	for _, count := range [...]int{0, 0, len(f.Data), len(id)} {
		out = binary.AppendUvarint(out, uint64(count))
	}
	return append(append(out, id...), f.Data...)
}
