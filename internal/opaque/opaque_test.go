package opaque_test

import (
	"bytes"
	"context"
	"errors"
	"log"
	"net/http"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/gamebook/gamebook/internal/opaque"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/court"
	"github.com/gamebook/gamebook/widgets/sound"
	"github.com/gamebook/gamebook/widgets/timeline"
)

func TestClasses(t *testing.T) {
	for class, values := range map[opaque.Class][]any{
		opaque.Data:    {1, court.Court{}, &bytes.Buffer{}, &http.Cookie{}, widgets.KeyDown{}, struct{ *widgets.Frame }{}, new(time.Time)},
		opaque.Frozen:  {time.Time{}, time.UTC, errors.New("")},
		opaque.Handle:  {&sound.Speaker{}, &widgets.Frame{}, &widgets.Keyboard{}, &actor.Actor{}, &actor.Context{}, &timeline.Timeline{}, widgets.Interval(1)},
		opaque.Service: {log.Default(), &http.Server{}, context.WithoutCancel(t.Context())},
		opaque.Runtime: {&time.Timer{}, &time.Ticker{}, os.Stdout, t},
	} {
		for _, value := range values {
			if got := opaque.Of(reflect.TypeOf(value)); got != class {
				t.Errorf("%T has class %d, want %d", value, got, class)
			}
		}
	}
}
