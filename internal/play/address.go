package play

import (
	"bytes"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
)

// addressOf returns what a guest's limits count against, or "" for one on this machine.
func (p *Page) addressOf(r *http.Request) string {
	if isRelayed(r) {
		return r.Header.Get(fromHeader)
	}
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // A listener gives no other form.
	address := peer.Addr().Unmap()
	// A proxy adds the last entry. The others, and any from a stranger, are the guest's own word.
	if forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ","); p.public != nil && (address.IsLoopback() || address.IsPrivate()) {
		if last, err := netip.ParseAddr(strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])); err == nil {
			address = last.Unmap()
		}
	}
	switch {
	case address.IsLoopback():
		return ""
	case address.Is6(): // One household has a whole /64.
		return netip.PrefixFrom(address.WithZone(""), 64).Masked().String()
	}
	return address.String()
}

// withAddress gives a JSON object the last word on where it is from, unless that is this machine.
func withAddress(message []byte, address string) []byte {
	fields, isObject := bytes.CutSuffix(message, []byte("}"))
	if !isObject || address == "" {
		return message
	}
	return fmt.Appendf(fields, `,"from":%q}`, address)
}
