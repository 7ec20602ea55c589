package e2e

import (
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// expectNoWayToShare looks for JupyterLab's own links, with which a player could run any code.
func (b *tab) expectNoWayToShare() {
	b.t.Helper()
	b.expect("no share button", `!document.querySelector('#jp-top-panel [data-command*="share" i]')`)

	file := b.Timeout(patience).MustElement(".jp-DirListing-item")
	must(b.t, file.Click(proto.InputMouseButtonRight, 1))
	b.await("a file's menu", `document.querySelector('.lm-Menu [data-command="filebrowser:rename"]')`)
	b.expect("no shareable link", `!/Shar/.test(document.querySelector(".lm-Menu").textContent)`)
	b.Keyboard.MustType(input.Escape)
}
