// Package mailbox tells one goroutine that another has news, without either waiting.
package mailbox

// A Flag delivers one value however often it was raised since the last.
type Flag chan struct{}

// New returns a flag that is down.
func New() Flag { return make(Flag, 1) }

// Raise never blocks.
func (f Flag) Raise() {
	select {
	case f <- struct{}{}:
	default:
	}
}
