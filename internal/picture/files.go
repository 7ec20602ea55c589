package picture

// FileScheme starts the URL by which a scene or a control names a File. Its hash follows.
const FileScheme = "gamebook-file:"

// A File is a picture or a sound that a view names.
type File struct {
	Name, Hash, Type string
	// Data is empty if an earlier picture of the widget has brought it.
	Data []byte
}

// Files are no part of a difference, since each tab needs them only once.
func (w *writer) files(p Picture) {
	for _, view := range p.Views {
		w.counts(len(view.Files))
		for _, f := range view.Files {
			w.text("", f.Name)
			w.text("", f.Hash)
			w.text("", f.Type)
			w.counts(len(f.Data))
			w.out = append(w.out, f.Data...)
		}
	}
}

func (r *reader) files(p Picture) Picture {
	for i := range p.Views {
		for range r.count() {
			f := File{Name: r.text(""), Hash: r.text(""), Type: r.text("")}
			f.Data = append(f.Data, r.bytes(r.count())...)
			p.Views[i].Files = append(p.Views[i].Files, f)
		}
	}
	return p
}
