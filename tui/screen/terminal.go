package screen

import (
	"context"
	"errors"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"descent/tui/look"
)

// Keyboard returns the terminal that keys come from, or nil if there is no
// terminal to hold a screen.
func Keyboard() *os.File {
	if !IsTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	if IsTerminal(os.Stdin) {
		return os.Stdin
	}
	in, _, err := tea.OpenTTY() // standard input may be the data
	if err != nil {
		return nil
	}
	return in
}

// IsTerminal reports whether a file is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// ErrInterrupted means that a signal or a lost terminal ended the work early.
var ErrInterrupted = errors.New("interrupted")

// Show runs a screen until it quits or ctx ends. It returns even if the
// terminal has stalled, and leaves the terminal as it found it.
func Show(ctx context.Context, keys *os.File, theme look.Theme, first Screen) error {
	if before, err := term.GetState(int(keys.Fd())); err == nil {
		defer term.Restore(int(keys.Fd()), before) //nolint:errcheck // it fails only if the terminal is gone
	}
	program := tea.NewProgram(&app{screen: first, display: Display{Theme: theme}},
		tea.WithInput(keys), tea.WithColorProfile(theme.Profile), tea.WithoutSignalHandler(), tea.WithFPS(120))
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, err = program.Run()
	}()
	select {
	case <-done:
		if err != nil && !IsTerminal(keys) {
			return ErrInterrupted
		}
		return err
	case <-ctx.Done():
	case <-hangUp(keys):
	}
	Briefly(func() { program.Quit(); <-done })
	return ErrInterrupted
}

// Briefly waits a moment for work that writes to a terminal that may have stalled.
func Briefly(work func()) {
	done := make(chan struct{})
	go func() { work(); close(done) }()
	select {
	case <-done:
	case <-time.After(time.Second):
	}
}
