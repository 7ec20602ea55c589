package widgets_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/tree"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

func TestCustomCarriesJSONBothWays(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		dial := widgets.NewCustom("Dial", "source")
		events, tab := record(dial), widgetstest.NewTab(t)
		tab.Change(dial, `{"angle":`)
		tab.Change(dial, `{"angle":90}`)
		message := widgets.Message{Origin: tab.Origin(), Label: "Dial", JSON: `{"angle":90}`}
		expect(t, events(), message)
		var turn struct{ Angle int }
		if err := message.Decode(&turn); err != nil || turn.Angle != 90 || widgets.OriginOf(message) != tab.Origin() {
			t.Errorf("the message gave %+v and %v", turn, err)
		}

		expectState := func(ending string) {
			t.Helper()
			if state, _ := json.Marshal(tree.Of(dial).Pictures()[0].State); !strings.HasSuffix(string(state), ending) {
				t.Errorf("tabs get %s, which should end in %s", state, ending)
			}
		}
		dial.Set(1)
		dial.Set(2)
		dial.Send("a")
		dial.Send("b")
		expectState(`"value":2,"sent":[{"serial":1,"value":"a"},{"serial":2,"value":"b"}]}`)
		time.Sleep(2 * time.Second) // of the test's own clock
		expectState(`"value":2}`)
	})
}
