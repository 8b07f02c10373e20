//go:build !unix

package screen

import tea "charm.land/bubbletea/v2"

// controlJob returns nil: only Unix has job control.
func controlJob(*terminal, *tea.Program, <-chan struct{}) (suspend func()) { return nil }
