package wire

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"time"
)

// ProtocolVersion is the version of the Jupyter messaging protocol in every header sent.
const ProtocolVersion = "5.3"

// Header identifies a message.
type Header struct {
	ID       string `json:"msg_id"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Type     string `json:"msg_type"`
	Version  string `json:"version"`
}

// Message is an authentic message from a client. Metadata and Content are valid JSON objects.
type Message struct {
	Header   Header
	Metadata json.RawMessage
	Content  json.RawMessage
	Buffers  [][]byte

	rawHeader []byte   // goes back as the parent header, with the fields that Header lacks
	envelope  [][]byte // the frames before the delimiter, which a proxy needs to route a reply
	socket    *socket
	sender    string // the client's identity on socket
}

// The frames of a message are: envelope..., delimiter, signature, the signed parts, buffers...
const delimiter = "<IDS|MSG>"

var signedParts = [...]string{"header", "parent header", "metadata", "content"}

var (
	errSignature = errors.New("bad signature")
	errReplayed  = errors.New("replayed message")
)

// A codec turns frames into messages and back. It is safe for concurrent use.
type codec struct {
	key     []byte
	hash    func() hash.Hash
	session string
	seen    history
}

func newCodec(c Connection) *codec {
	return &codec{key: []byte(c.Key), hash: c.hash(), session: rand.Text()}
}

func (c *codec) sign(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.hash, c.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *codec) decode(frames [][]byte) (*Message, error) {
	at := slices.IndexFunc(frames, func(f []byte) bool { return string(f) == delimiter })
	if at < 0 {
		return nil, errors.New("no " + delimiter + " frame")
	}
	rest := frames[at+1:]
	if len(rest) < 1+len(signedParts) {
		return nil, fmt.Errorf("%d frames after %s, want at least %d", len(rest), delimiter, 1+len(signedParts))
	}
	signature, parts, buffers := rest[0], slices.Clone(rest[1:1+len(signedParts)]), rest[1+len(signedParts):]
	if len(c.key) > 0 {
		if !hmac.Equal(signature, c.sign(parts)) {
			return nil, errSignature
		}
		if !c.seen.add(string(signature)) {
			return nil, errReplayed
		}
	}
	for i, part := range parts {
		var ok bool
		parts[i], ok = asObject(part)
		if !ok || !json.Valid(parts[i]) {
			return nil, fmt.Errorf("bad JSON: the %s is not an object", signedParts[i])
		}
	}
	m := &Message{Metadata: parts[2], Content: parts[3], Buffers: buffers, rawHeader: parts[0], envelope: frames[:at]}
	if err := json.Unmarshal(m.rawHeader, &m.Header); err != nil {
		return nil, fmt.Errorf("bad JSON in the header: %w", err)
	}
	if m.Header.Type == "" {
		return nil, errors.New("the header has no msg_type")
	}
	return m, nil
}

func (c *codec) encode(envelope [][]byte, parent *Message, msgType string, metadata, content any) ([][]byte, error) {
	header := Header{
		ID:       rand.Text(),
		Session:  c.session,
		Username: "kernel",
		Date:     time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
		Type:     msgType,
		Version:  ProtocolVersion,
	}
	var parentHeader json.RawMessage
	if parent != nil {
		parentHeader = parent.rawHeader
	}
	parts := make([][]byte, len(signedParts))
	for i, value := range []any{header, parentHeader, metadata, content} {
		var err error
		parts[i], err = marshalObject(value)
		if err != nil {
			return nil, fmt.Errorf("the %s of %s: %w", signedParts[i], msgType, err)
		}
	}
	return slices.Concat(envelope, [][]byte{[]byte(delimiter), c.sign(parts)}, parts), nil
}

func marshalObject(value any) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false) // markup would grow by half
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	object, ok := asObject(buf.Bytes())
	if !ok {
		return nil, fmt.Errorf("a %T is not a JSON object", value)
	}
	return object, nil
}

// asObject reports whether data starts as a JSON object does. It reads null as the empty object.
func asObject(data []byte) ([]byte, bool) {
	data = bytes.Trim(data, " \t\r\n")
	if string(data) == "null" {
		return []byte("{}"), true
	}
	return data, bytes.HasPrefix(data, []byte("{"))
}

// historySize is the least number of latest signatures that a history remembers.
const historySize = 1 << 16

// A history remembers signatures in two generations, so that forgetting is cheap.
type history struct {
	mu           sync.Mutex
	newer, older map[string]bool
}

// add reports whether the signature is new.
func (h *history) add(signature string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.newer[signature] || h.older[signature] {
		return false
	}
	if h.newer == nil || len(h.newer) == historySize {
		h.newer, h.older = map[string]bool{}, h.newer
	}
	h.newer[signature] = true
	return true
}
