package rewind

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/codec/graph"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
)

const (
	// MaxFileBytes bounds the file of a recording.
	MaxFileBytes = 64 << 20

	formatKey = "gamebook-recording"
	format    = 1
)

// The names of these types' fields are the format of a file.
type (
	savedWorld struct {
		state     any
		timers    []savedTimer
		lastTimer uint64
		random    string
	}
	savedTimer struct {
		id         uint64
		delay, due time.Duration
		message    any
	}
	savedStep struct {
		at      time.Duration
		message any
		timer   uint64
		set     []savedTimer
		answers []savedAnswer
	}
	savedAnswer struct {
		question, failure string
		value             any
	}
)

func saveTimers(timers []mailbox.Timer) (saved []savedTimer) {
	for _, t := range timers {
		saved = append(saved, savedTimer{t.ID, t.Delay, t.Due, t.Message})
	}
	return saved
}

func loadTimers(saved []savedTimer) (timers []mailbox.Timer) {
	for _, t := range saved {
		timers = append(timers, mailbox.Timer{ID: t.id, Delay: t.delay, Due: t.due, Message: t.message})
	}
	return timers
}

// A saver makes the tree of a file: the "start" and "end" worlds and the
// "messages". Where calls changed the state, one of those has "before" and "after"
// worlds in place of a message.
type saver struct {
	*Recorder
	codec    *graph.Codec
	whole    map[string]any
	messages []any
}

// Save returns a stretch as the content of a file.
func (r *Recorder) Save(from, to int) ([]byte, error) {
	s := saver{Recorder: r, whole: map[string]any{formatKey: format}, messages: []any{}}
	isFirst := true
	err := r.visit(from, to, func(n int, e, next *entry) error {
		if err := s.add(e, isFirst, next == nil); err != nil {
			return fmt.Errorf("after %d messages: %w", n, err)
		}
		isFirst = false
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.whole["messages"] = s.messages
	s.whole["checksum"] = checksum(s.whole)
	var text bytes.Buffer
	line := func(before string, tree any) {
		data, _ := codec.Format(tree, "") // A tree always has a JSON form.
		text.WriteString(before)
		text.Write(bytes.TrimSpace(data))
	}
	line(`{"`+formatKey+`": `, format)
	for _, key := range []string{"checksum", "start", "end"} {
		line(",\n\""+key+`": `, s.whole[key])
	}
	text.WriteString(",\n\"messages\": [")
	for i, message := range s.messages {
		line(",\n"[1-min(i, 1):], message)
	}
	if text.WriteString("\n]}\n"); text.Len() > MaxFileBytes {
		return nil, fmt.Errorf("the recording is past the limit of %d MiB; choose a shorter stretch", MaxFileBytes>>20)
	}
	return text.Bytes(), nil
}

// checksum does not depend on how the JSON is laid out.
func checksum(whole map[string]any) string {
	content := maps.Clone(whole)
	delete(content, "checksum")
	data, _ := codec.Format(content, "") // A tree always has a JSON form.
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data))
}

func (s *saver) add(e *entry, isFirst, isLast bool) (err error) {
	if isFirst {
		s.codec = graph.NewCodec(*s.handler, s.env.Random)
		s.whole["start"], err = s.world(e.latest())
	} else {
		err = s.step(e)
	}
	if !isFirst && err == nil && e.details().edit != nil {
		before, beforeErr := s.world(&e.snapshot)
		after, afterErr := s.world(e.latest())
		s.messages, err = append(s.messages, map[string]any{"before": before, "after": after}), errors.Join(beforeErr, afterErr)
	}
	if err == nil && isLast {
		s.whole["end"], err = s.world(e.latest())
	}
	return err
}

func (s *saver) world(of *snapshot) (any, error) {
	if of.fault != nil {
		return nil, of.fault
	}
	w := s.load(of.world, of.revision)
	random, _ := of.generator.MarshalBinary() // It never fails.
	tree, err := s.codec.Encode(&savedWorld{w.state, saveTimers(w.timers), of.lastTimer, hex.EncodeToString(random)})
	return tree, renamed(err, w.state)
}

func (s *saver) step(e *entry) error {
	details := e.details()
	if details.fault != nil {
		return fmt.Errorf("the message was not kept: %w", details.fault)
	}
	step := savedStep{at: e.at, message: s.loadValue(e.message, e.revision), timer: details.timer, set: saveTimers(details.set)}
	for _, a := range details.answers {
		answer := savedAnswer{question: a.Question, value: s.loadValue(a.Value, e.revision)}
		if a.Err != nil {
			answer.failure = a.Err.Error()
		}
		step.answers = append(step.answers, answer)
	}
	tree, err := s.codec.Encode(&step)
	if err != nil {
		return err
	}
	maps.DeleteFunc(tree.(map[string]any), func(key string, value any) bool { return value == nil || key == "timer" && value == json.Number("0") })
	s.messages = append(s.messages, tree)
	return nil
}
