package play

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"
)

func TestAGuestCannotChooseItsAddress(t *testing.T) {
	proxied := &Page{public: &url.URL{}}
	for _, c := range []struct {
		page                  *Page
		peer, forwarded, want string
	}{
		{&Page{}, "192.0.2.1:5", "198.51.100.1", "192.0.2.1"},
		{proxied, "192.0.2.1:5", "198.51.100.1", "192.0.2.1"},
		{proxied, "10.0.0.2:5", "198.51.100.1, 192.0.2.7", "192.0.2.7"},
		{proxied, "127.0.0.1:5", "2001:db8::1:2", "2001:db8::/64"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}, fromHeader: {"mine"}}}
		var got struct{ From string }
		err := json.Unmarshal(withAddress([]byte(`{"type":"on","From":"mine"}`), c.page.addressOf(r)), &got)
		if err != nil || got.From != c.want {
			t.Errorf("%s for %s counts as %q (%v), want %q", c.peer, c.forwarded, got.From, err, c.want)
		}
	}
}
