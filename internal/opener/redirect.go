package opener

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// redirectOnce serves a loopback address that sends this user's first visit on to url.
func redirectOnce(url string) (address string, stop func(), err error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	path := "/" + strings.ToLower(rand.Text())
	var used atomic.Bool
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
		const instead = " Open the link that Gamebook printed in the terminal."
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case r.Method == http.MethodHead: // Some openers ask for the type first.
			w.Header().Set("Content-Type", "text/html")
		case !isOwnConnection(r.RemoteAddr, listener.Addr().String()):
			http.Error(w, "This address is for the user who started Gamebook."+instead, http.StatusForbidden)
		case used.Swap(true):
			http.Error(w, "This address works only once."+instead, http.StatusGone)
		default:
			http.Redirect(w, r, url, http.StatusSeeOther)
		}
	})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	return "http://" + listener.Addr().String() + path, func() { _ = server.Close() }, nil
}

// isOwnConnection keeps out another user, who could read the address in the process list and be
// quicker than the browser. WSL relays a browser on Windows as root, or from outside the table.
func isOwnConnection(from, to string) bool {
	uid, found := socketOwner(from, to)
	if !found {
		return os.Getenv("WSL_DISTRO_NAME") != ""
	}
	return uid == os.Getuid() || uid == 0
}

// socketOwner looks a connection between two IPv4 addresses up in the system's tables.
func socketOwner(from, to string) (uid int, found bool) {
	const local, remote, owner, inode = 1, 2, 7, 9 // columns
	from, to = tableForm(from), tableForm(to)
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name) // There may be no IPv6.
		for line := range strings.Lines(string(table)) {
			row := strings.Fields(line)
			// A socket that has been closed has no inode, and shows as root's.
			if len(row) > inode && row[inode] != "0" && strings.HasSuffix(row[local], from) && strings.HasSuffix(row[remote], to) {
				uid, err := strconv.Atoi(row[owner])
				return uid, err == nil
			}
		}
	}
	return 0, false
}

func tableForm(address string) string {
	parsed := netip.MustParseAddrPort(address) // It comes from a socket.
	return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(parsed.Addr().AsSlice()), parsed.Port())
}
