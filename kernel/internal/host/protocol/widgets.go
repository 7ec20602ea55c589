package protocol

// WidgetMessage is what a tab has done.
type WidgetMessage struct {
	Widget string
	JSON   []byte // from a view of the widget

	// Guest is the origin of a tab that came by a link, and empty for a
	// notebook's own tab. Only a guest's message has the fields after it.
	Guest   string
	Arrived bool // it sees the widget from now on
	Resend  bool // and the kernel lacks the widget's Picture
	Left    bool
}

// Share asks for a link to a page of widgets.
type Share struct {
	ID      int
	Widgets []string
	// Addr and URL are the values of AddrVariable and URLVariable in the host.
	Addr, URL string
	// Update puts other Widgets on the page of the earlier Share with this ID.
	Update bool
}

// The environment variables that say where links listen, and how they start
// behind a proxy.
const (
	AddrVariable = "GAMEBOOK_SHARE_ADDR"
	URLVariable  = "GAMEBOOK_SHARE_URL"
)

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

// MetadataKey is the key of a bundle that holds the display's metadata, as JSON.
const MetadataKey = "metadata"

// Question asks the kernel for work that would make the host heavy.
type Question struct {
	ID   int
	Text string
}
