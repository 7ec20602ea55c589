package play

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed page.html page.css
var assets embed.FS

//go:embed ended.html
var endedPage []byte

// policy lets a page load and reach nothing but its own server, whatever a
// widget shows.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func (s *Server) handler(t *site) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff",
			"Referrer-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		token, name, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch p := s.find(token); {
		case p == nil || p.site != t:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(http.StatusNotFound)
			_, _ = w.Write(endedPage) // The guest may have gone.
		case !p.knowsHost(r.Host):
			http.Error(w, "This server does not go by that name. Behind a proxy, set GAMEBOOK_SHARE_URL.", http.StatusForbidden)
		case !p.knowsOrigin(r):
			http.Error(w, "Other sites may not use this page. Behind a proxy, set GAMEBOOK_SHARE_URL.", http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "This page can only be read.", http.StatusMethodNotAllowed)
		case !hasSlash:
			w.Header().Set("Location", token+"/") // Relative, since a proxy may add a prefix.
			w.WriteHeader(http.StatusFound)
		case name == "socket":
			s.connections.Add(1)
			defer s.connections.Done()
			p.serveSocket(w, r)
		default:
			s.serveAsset(w, r, name)
		}
	})
}

func (s *Server) serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	files, kind := fs.FS(assets), ""
	switch {
	case name == "":
		name, kind = "page.html", "text/html"
	case name == "page.css":
		kind = "text/css"
	case path.Ext(name) == ".js" && path.Base(name) == name:
		files, kind = s.modules, "text/javascript"
	}
	content, err := fs.ReadFile(files, name)
	if kind == "" || err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	_, _ = w.Write(content) // The guest may have gone.
}
