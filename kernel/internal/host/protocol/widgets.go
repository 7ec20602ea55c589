package protocol

// WidgetMessage is JSON between a widget and its views.
type WidgetMessage struct {
	Widget string
	JSON   []byte
}

// Answer is the reply to a Question.
type Answer struct {
	ID   int
	Text string
}

// Hello is the first event.
type Hello struct {
	// Module is the widgets' browser code.
	Module string
}

// WidgetMIME is the key of a bundle that holds the id of a live widget.
const WidgetMIME = "application/vnd.gamebook.widget"

// Question asks the kernel for work that would make the host heavy.
type Question struct {
	ID   int
	Text string
}
