package probe

// A Room is the scope's record of the room in which an actor is started.
type Room interface {
	// AdoptActor is called before the actor runs. It returns nil for one that is not saved.
	AdoptActor(a *Actor) Saver
}

// A Saver keeps an actor's state for its room. It is called in the actor's turns.
type Saver interface {
	// Begun comes after Init, and may replace the state with a saved one.
	Begun()
	// Changing comes before a message or a call.
	Changing()
	// Changed comes before the view is drawn.
	Changed()
}
