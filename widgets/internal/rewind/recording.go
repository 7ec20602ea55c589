package rewind

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/codec/graph"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
)

// A Recording plays the content of a file on a state.
type Recording struct {
	player
	codec    *graph.Codec
	entries  []*entry
	end      *snapshot
	position int
}

// parse checks all that can be checked without the game's types.
func parse(data []byte) (map[string]any, error) {
	tree, err := codec.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	whole, _ := tree.(map[string]any)
	number, _ := whole[formatKey].(json.Number)
	_, hasMessages := whole["messages"].([]any)
	sum, hasSum := whole["checksum"]
	switch version, _ := number.Float64(); {
	case version > format:
		return nil, fmt.Errorf("the file has format %s, and this Gamebook reads format %d; upgrade Gamebook", number, format)
	case version != format:
		return nil, errors.New("the file is not a recording")
	case hasSum && sum != checksum(whole):
		return nil, errors.New(`the file is damaged: it does not match its checksum. If you have edited it, delete the "checksum" line`)
	case !hasMessages || whole["start"] == nil || whole["end"] == nil:
		return nil, errors.New(`the file is damaged: it lacks "start", "end" or "messages"`)
	}
	return whole, nil
}

// Open runs the state's Init, and then gives it the values that the file starts with.
func Open(data []byte, state actor.Handler, examples []any) (*Recording, error) {
	if v := reflect.ValueOf(state); v.Kind() != reflect.Pointer || v.IsNil() {
		return nil, fmt.Errorf("the state must be a pointer such as &Game{}, got %s", pretty.Cut(pretty.Value(state), 60))
	}
	whole, err := parse(data)
	if err != nil {
		return nil, err
	}
	r := &Recording{player: player{handler: &state, context: &actor.Context{}, isCopy: true}}
	env := probe.EnvOf(r.context)
	r.loader = &loader{copier: newCopier(env)}
	if h, ok := state.(actor.Initializer); ok {
		r.run(func() { h.Init(r.context) })
	}
	r.codec = graph.NewCodec(state, env.Random)
	r.codec.Learn(examples...)

	start, err := r.world(whole["start"])
	if err != nil {
		return nil, fmt.Errorf("at the start: %w", err)
	}
	r.entries = []*entry{{snapshot: *start}}
	for _, tree := range whole["messages"].([]any) {
		if err := r.add(tree); err != nil {
			return nil, fmt.Errorf("at message %d: %w", len(r.entries), err)
		}
	}
	r.end, err = r.world(whole["end"])
	if err != nil {
		return nil, fmt.Errorf("at the end: %w", err)
	}
	r.restore(start)
	return r, nil
}

// checkKeys refuses an object with a key that is no field of Saved. Left alone, a mistyped one would load as a zero value.
func checkKeys[Saved any](tree any, required ...string) error {
	object, _ := tree.(map[string]any)
	if inner, ok := object["@value"].(map[string]any); ok {
		object = inner
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if _, isField := reflect.TypeFor[Saved]().FieldByName(key); !isField {
			return fmt.Errorf("the file is damaged: it has the unknown key %q", key)
		}
	}
	for _, key := range required {
		if object[key] == nil {
			return fmt.Errorf("the file is damaged: it lacks %q", key)
		}
	}
	return nil
}

// world takes from the given state what the file lacks: handles, and new fields.
func (r *Recording) world(tree any) (*snapshot, error) {
	state := *r.handler
	saved := savedWorld{state: state}
	if err := checkKeys[savedWorld](tree, "state", "random"); err != nil {
		return nil, err
	}
	if err := r.codec.Decode(tree, &saved); err != nil {
		return nil, renamed(err, state)
	}
	if reflect.TypeOf(saved.state) != reflect.TypeOf(state) {
		return nil, fmt.Errorf("the recorded state is not a %s", pretty.Type(reflect.TypeOf(state)))
	}
	s := &snapshot{world: world{saved.state, loadTimers(saved.timers)}, backdrop: &backdrop{lastTimer: saved.lastTimer}}
	if random, err := hex.DecodeString(saved.random); err != nil || s.generator.UnmarshalBinary(random) != nil {
		return nil, errors.New(`the file is damaged: "random" is not the state of a generator`)
	}
	_, err := r.copier.Detach(&s.world)
	return s, renamed(err, state)
}

func (r *Recording) add(tree any) error {
	object, ok := tree.(map[string]any)
	if !ok {
		return errors.New("the file is damaged: a message is not an object")
	}
	if object["after"] != nil {
		before, beforeErr := r.world(object["before"])
		after, afterErr := r.world(object["after"])
		if beforeErr != nil || afterErr != nil {
			return errors.Join(beforeErr, afterErr)
		}
		last := r.entries[len(r.entries)-1]
		last.snapshot, last.amend().edit = *before, after
		return nil
	}
	var step savedStep
	if err := checkKeys[savedStep](tree, "at"); err != nil {
		return err
	}
	if err := r.codec.Decode(tree, &step); err != nil {
		return err
	}
	e := &entry{snapshot: snapshot{backdrop: r.entries[0].backdrop}, message: step.message, at: step.at}
	e.rare = &rare{timer: step.timer, set: loadTimers(step.set)}
	for _, a := range step.answers {
		answer := scope.Answer{Question: a.question, Value: a.value}
		if a.failure != "" {
			answer.Err = errors.New(a.failure)
		}
		e.rare.answers = append(e.rare.answers, answer)
	}
	r.entries = append(r.entries, e)
	return nil
}

// Len returns the number of messages.
func (r *Recording) Len() int { return len(r.entries) - 1 }

// Step handles the next message, and returns its number and the message.
func (r *Recording) Step() (n int, message any, ok bool) {
	if r.position == r.Len() {
		return 0, nil, false
	}
	r.position++
	e := r.entries[r.position]
	message = e.message
	if i := slices.IndexFunc(r.Timers, func(t mailbox.Timer) bool { return t.ID == e.rare.timer }); i >= 0 {
		message = r.Timers[i].Message
	}
	r.run(func() {
		_ = r.step(r.position, e) // Only a message that was not kept fails, and no file has one.
		r.edit(e)
	})
	return r.position, message, true
}

// Diff returns an error about the first field that is not as at the recorded end.
func (r *Recording) Diff() error {
	return renamed(clone.Diff(world{state: *r.handler}, world{state: r.end.state}), *r.handler)
}
