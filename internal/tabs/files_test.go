package tabs_test

import (
	"bytes"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs"
)

type askedGame struct {
	tabs.Game
	asked *int
}

func (g askedGame) GuestArrived(_, _ string, resend bool) {
	if resend {
		*g.asked++
	}
}

func TestATabGetsOnlyTheFilesOfItsViewAndEachOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked, frames := 0, 0
		page := tabs.NewPage(askedGame{asked: &asked})
		page.SetWidgets([]string{"w"})
		publish := func(hasData bool, sheet string) {
			frames++
			views := []picture.View{view(fmt.Sprint(frames)), view(fmt.Sprint(frames), "guest-a")}
			for i, f := range []picture.File{{Name: "sheet", Hash: sheet}, {Name: "hand", Hash: "ace"}} {
				if hasData {
					f.Data = []byte("<" + f.Hash + ">")
				}
				views[i].Files = []picture.File{f}
			}
			pictures, err := picture.Unmarshal(picture.Marshal(nil, []picture.Picture{{Widget: "w", Views: views}}))
			if err != nil {
				t.Fatal(err)
			}
			page.Publish(pictures)
		}
		expect := func(p port, want string) {
			t.Helper()
			data, got := (<-p.messages).Data, ""
			for _, content := range []string{"<red>", "<blue>", "<ace>"} {
				got += string(bytes.Repeat([]byte(content), bytes.Count(data, []byte(content))))
			}
			if pictures, err := p.held.Pictures(data); got != want || len(pictures) != 1 || err != nil {
				t.Errorf("frame %d brought %q and %d pictures, %v, want %q and one", frames, got, len(pictures), err, want)
			}
		}
		publish(false, "red") // as if the content had been published before the page had the widget
		_, a := join(t, page, "guest-a")
		_, b := join(t, page, "guest-b")
		if synctest.Wait(); asked == 0 {
			t.Fatal("the page did not ask for the files")
		}
		publish(true, "red")
		expect(a, "<ace>")
		expect(b, "<red>")
		publish(false, "red")
		expect(b, "")
		_, late := join(t, page, "guest-c")
		expect(late, "<red>")
		publish(true, "blue")
		expect(b, "<blue>")
	})
}
