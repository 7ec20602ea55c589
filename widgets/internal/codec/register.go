package codec

var registered []any

// Register lets recordings hold messages of a type that users cannot name. Call it
// while packages are initialised.
func Register(example any) { registered = append(registered, example) }

// Registered returns the examples that were given to [Register].
func Registered() []any { return registered }
