package play

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"

	"rsc.io/qr"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// maxShares bounds what a loop around Share can open.
const maxShares = 64

// Share opens a page of widgets, and returns the display of its link.
func (s *Server) Share(share engine.Share) (bundle map[string]string, err error) {
	s.mu.Lock()
	full := len(s.shares) >= maxShares
	s.mu.Unlock()
	if full {
		return nil, fmt.Errorf("this notebook has %d links, which is the limit", maxShares)
	}
	p, err := s.Open(Place{cmp.Or(share.Addr, s.Usual.Addr), cmp.Or(share.URL, s.Usual.URL)})
	if err != nil {
		return nil, err
	}
	section := Section{ID: "game"}
	for _, widget := range share.Widgets {
		section.Items = append(section.Items, Item{Role: "shared", Widget: widget})
	}
	p.SetSections([]Section{section})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shares[share.ID] = p
	return invitation(p), nil
}

// Unshare ends a link that Share made.
func (s *Server) Unshare(id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.shares[id]; p != nil {
		delete(s.shares, id)
		s.close(p)
	}
}

func invitation(p *Page) map[string]string {
	remark := "Anyone who has this link can play, until this cell is run again."
	if p.IsLocal() {
		remark = fmt.Sprintf(`This link works on this machine only. For other devices, first run os.Setenv(%q, "0.0.0.0:0").`, protocol.AddrVariable)
	}
	link := html.EscapeString(p.Link())
	picture := ""
	if code, err := qr.Encode(p.Link(), qr.M); err == nil { // A link of thousands of bytes has none.
		code.Scale = 4
		picture = `<img alt="QR code of the link" src="data:image/png;base64,` + base64.StdEncoding.EncodeToString(code.PNG()) + `">`
	}
	return map[string]string{
		"text/plain": p.Link() + "\n" + remark,
		"text/html": fmt.Sprintf(`<div class="gamebook-share">%s<p><a href="%s" target="_blank" rel="noopener noreferrer">%[2]s</a><br><small>%s</small></p></div>`,
			picture, link, html.EscapeString(remark)),
	}
}
