package play

import (
	_ "embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed ended.html
var endedPage []byte

// policy lets a page load and reach nothing but its own server, whatever a
// widget shows. The page's own script makes a blob of the module of a widgets.Custom.
const policy = "default-src 'none'; script-src 'self' blob:; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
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
		case s.HasHealthCheck && r.URL.Path == "/healthz":
			_, _ = w.Write([]byte("ok\n")) // The asker may have gone.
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
			p.server.connections.Add(1) // So that Close waits for one that is still shaking hands.
			defer p.server.connections.Done()
			p.serveSocket(w, r)
		default:
			p.serveFile(w, r, name)
		}
	})
}

func (p *Page) serveFile(w http.ResponseWriter, r *http.Request, name string) {
	kind, content := p.file(r, name)
	if content == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind)
	_, _ = w.Write(content) // The guest may have gone.
}

// file returns no content for an unknown name.
func (p *Page) file(r *http.Request, name string) (kind string, content []byte) {
	switch {
	case name == "page.css":
		return "text/css; charset=utf-8", pageCSS
	case name == "icon.svg":
		return "image/svg+xml", icon
	case path.Ext(name) == ".js" && path.Base(name) == name:
		content, _ = fs.ReadFile(p.server.modules, name) // There may be no such module.
		return "text/javascript; charset=utf-8", content
	case name == previewEnding:
		_, head := p.named("")
		return "image/png", head.Preview
	case strings.HasSuffix(name, "."+previewEnding):
		_, head := p.named(strings.TrimSuffix(name, previewEnding) + "html")
		return "image/png", head.Preview
	}
	page, head := p.named(name)
	if page == nil {
		return "", nil
	}
	// A chat wants the whole address of a preview.
	folder := "http://" + r.Host + "/" + p.token + "/"
	if p.public != nil {
		folder = p.Link()
	}
	return "text/html; charset=utf-8", head.html(folder, name)
}
