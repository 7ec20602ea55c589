package lab

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gamebook/gamebook/internal/opener"
	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// noteAddress sets a browser, and returns a function that waits for what it is told to open.
func noteAddress(t *testing.T) (opened func() string) {
	browser := filepath.Join(t.TempDir(), "browser")
	write(t, browser, "#!/bin/sh\nprintf %s \"$*\" >\"$0.part\" && mv \"$0.part\" \"$0.address\"\n")
	t.Setenv("BROWSER", browser)
	return func() string {
		labtest.Await(t, "the browser", func() bool { return exists(browser + ".address") })
		return read(t, browser+".address")
	}
}

func ask(t *testing.T, method, url string) (status int, location string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	must(t, err)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(t, err)
	must(t, response.Body.Close())
	return response.StatusCode, response.Header.Get("Location")
}

// askAsNobody returns the answer that another user gets.
func askAsNobody(t *testing.T, url string) string {
	const script = `IFS=/: read -r _ _ _ host port path <<<"$0"; exec 3<>"/dev/tcp/$host/$port"; printf 'GET /%s HTTP/1.0\r\n\r\n' "$path" >&3; cat <&3`
	cmd := exec.Command("/bin/bash", "-c", script, url)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	answer, err := cmd.Output()
	must(t, err)
	return string(answer)
}

func TestBrowserGetsAOneTimeAddress(t *testing.T) {
	const link = "http://127.0.0.1:8888/lab?token=secret"
	opened := noteAddress(t)
	cleanUp, err := opener.Open(link)
	must(t, err)
	defer cleanUp()
	address := opened()
	if !strings.HasPrefix(address, "http://127.0.0.1:") || strings.Contains(address, "secret") {
		t.Fatalf("the browser's command line has %s", address)
	}
	if os.Geteuid() == 0 { // Only root can be another user.
		wantText(t, askAsNobody(t, address), "403 Forbidden", "printed in the terminal")
	}
	for _, step := range []struct {
		method, url string
		status      int
		location    string
	}{
		{http.MethodGet, address + "x", http.StatusNotFound, ""},
		{http.MethodHead, address, http.StatusOK, ""},
		{http.MethodGet, address, http.StatusSeeOther, link},
		{http.MethodGet, address, http.StatusGone, ""},
	} {
		if status, location := ask(t, step.method, step.url); status != step.status || location != step.location {
			t.Errorf("got %d %q, want %v", status, location, step)
		}
	}
}
