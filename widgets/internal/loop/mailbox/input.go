package mailbox

// Begin queues input that begins something, such as the press of a key. what
// identifies it, and must be comparable. The control bounds how many things can
// have begun without ending.
func (m *Mailbox) Begin(what, event any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.push(Item{Kind: Input, Value: event, opens: what})
}

// Amend queues the new state of what has begun. If an older state is waiting
// past MaxInputs, it takes the place of that.
func (m *Mailbox) Amend(what, event any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := m.findExcess(func(item Item) bool { return item.opens == what || item.amends == what }); i >= 0 {
		m.queue[i].Value = event
		return
	}
	m.push(Item{Kind: Input, Value: event, amends: what})
}

// End queues the input that ends what. If its beginning is itself waiting past
// MaxInputs, both are dropped, so the reader never sees one without the other.
func (m *Mailbox) End(what, event any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := m.findExcess(func(item Item) bool { return item.opens == what }); i >= 0 {
		m.remove(i)
		return
	}
	m.push(Item{Kind: Input, Value: event})
}

// findExcess returns the index of the last match that is past MaxInputs, or -1.
func (m *Mailbox) findExcess(matches func(Item) bool) int {
	excess := m.queued[Input] - MaxInputs
	for i := len(m.queue) - 1; excess > 0; i-- {
		if m.queue[i].Kind != Input {
			continue
		}
		if matches(m.queue[i]) {
			return i
		}
		excess--
	}
	return -1
}

// Offer queues input that is dropped if MaxInputs are waiting.
func (m *Mailbox) Offer(event any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.queued[Input] < MaxInputs {
		m.push(Item{Kind: Input, Value: event})
	}
}

// Merge is like Offer for a move of what. It takes the place of the last one if
// nothing but other moves has come since.
func (m *Mailbox) Merge(what, event any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := len(m.queue) - 1; i >= 0 && m.queue[i].merges != nil; i-- {
		if m.queue[i].merges == what {
			m.queue[i].Value = event
			return
		}
	}
	if m.queued[Input] < MaxInputs {
		m.push(Item{Kind: Input, Value: event, merges: what})
	}
}
