package jupyter

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// session is the number of the only one that a kernel remembers: its own.
const session = 1

// history is the cells that have run, in order.
type history struct {
	mu      sync.Mutex
	entries []historyEntry
}

type historyEntry struct {
	count  int
	code   string
	result any // its text, or nil
}

func (h *history) add(entry historyEntry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.entries = append(h.entries, entry)
}

func (h *history) answer(content json.RawMessage) object {
	var request struct {
		Access                  string `json:"hist_access_type"`
		Session, Start, Stop, N int
		Pattern                 string
		Output, Unique          bool
	}
	if err := json.Unmarshal(content, &request); err != nil {
		return failure("BadRequest", err.Error())
	}
	glob := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(request.Pattern))
	pattern, err := regexp.Compile("(?s)^" + glob + "$")
	if err != nil {
		return failure("BadRequest", err.Error())
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	found, seen := []any{}, map[string]bool{}
	for _, e := range slices.Backward(h.entries) {
		inRange := (request.Session == 0 || request.Session == session) && request.Start <= e.count && (request.Stop == 0 || e.count < request.Stop)
		switch {
		case request.Access == "range" && !inRange:
		case request.Access == "search" && (request.Pattern != "" && !pattern.MatchString(e.code) || request.Unique && seen[e.code]):
		case request.Access != "range" && request.N > 0 && len(found) == request.N:
		case request.Output:
			found = append(found, []any{session, e.count, []any{e.code, e.result}})
		default:
			found = append(found, []any{session, e.count, e.code})
		}
		seen[e.code] = true
	}
	slices.Reverse(found)
	return object{"history": found}
}
