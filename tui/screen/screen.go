// Package screen holds a terminal for whatever fills it: it reads keys, paces
// frames to the connection, and gives the terminal back as it found it.
package screen

import (
	tea "charm.land/bubbletea/v2"

	"descent/tui/look"
)

// A Screen is what fills the terminal: the dashboard, the search or a progress bar.
type Screen interface {
	// Update takes a key or a paste, and returns the screen to go on with.
	Update(msg tea.Msg, display Display) (Screen, tea.Cmd)
	// Draw may ask for work in the background, which ends in an Outcome.
	Draw(display Display) ([]string, tea.Cmd)
	// Changed delivers a value when there is something new to draw.
	Changed() <-chan struct{}
}

// A Display is the terminal's size and colours.
type Display struct {
	Theme         look.Theme
	Width, Height int
}

// An Outcome is the result of a screen's background work. It is called between
// keys and frames, and returns the screen to go on with, or nil for the same one.
type Outcome func() (Screen, tea.Cmd)
