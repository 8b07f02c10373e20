package screen

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"descent/tui/look"
)

// ErrInterrupted means that a signal, or a lost or stalled terminal, ended the work early.
var ErrInterrupted = errors.New("interrupted")

// ctrlCGrace is the time that a screen has to quit by itself, after the keys
// that came before ctrl+c.
const ctrlCGrace = 300 * time.Millisecond

// Show runs a screen until it quits or ctx ends. It returns even if the
// terminal has stalled, and leaves the terminal as it found it.
func Show(ctx context.Context, keys *os.File, theme look.Theme, first Screen) error {
	forced, force := context.WithCancel(context.Background())
	defer force()
	t := newTerminal(keys, func() { time.AfterFunc(ctrlCGrace, force) })
	if err := t.take(); err != nil {
		return err
	}
	defer t.release()

	model := &app{screen: first, display: Display{Theme: theme}}
	program := tea.NewProgram(model,
		tea.WithInput(t.in), tea.WithOutput(t.out), tea.WithColorProfile(theme.Profile), tea.WithoutSignalHandler(), tea.WithFPS(120))
	var runErr error
	done := make(chan struct{})
	model.suspend = controlJob(t, program, done)
	go func() {
		defer close(done)
		_, runErr = program.Run()
	}()

	var err error
	select {
	case <-done:
	case <-forced.Done():
	case <-ctx.Done():
		err = ErrInterrupted
	case <-hangUp(keys):
		err = ErrInterrupted
	}
	ended := Briefly(func() { program.Quit(); <-done })
	if !ended || !IsTerminal(keys) {
		return ErrInterrupted
	}
	t.awaitReplies()
	return cmp.Or(err, runErr)
}

// Briefly waits a moment for work that writes to a terminal that may have
// stalled, and reports whether it was done.
func Briefly(work func()) bool {
	done := make(chan struct{})
	go func() { work(); close(done) }()
	select {
	case <-done:
		return true
	case <-time.After(time.Second):
		return false
	}
}
