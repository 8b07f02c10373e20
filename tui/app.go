package tui

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"descent/tui/look"
)

// A screen is what fills the terminal: the dashboard, the search or a progress bar.
type screen interface {
	// update returns the screen to go on with.
	update(msg tea.Msg) (screen, tea.Cmd)
	// draw may ask for work in the background, whose result comes to update.
	draw(theme look.Theme, width, height int) ([]string, tea.Cmd)
	// changed delivers a value when there is something new to draw.
	changed() <-chan struct{}
}

// app is the Bubble Tea model. It decides when to draw, and the screen what.
type app struct {
	screen        screen
	theme         look.Theme
	width, height int
	frame         string

	link     link
	stale    bool
	awaiting <-chan struct{}
	alarm    time.Time
}

type (
	changedMsg struct{ on <-chan struct{} }
	alarmMsg   struct{}
	// An outcome is the result of a screen's background work.
	outcome func() (screen, tea.Cmd)
)

func (a *app) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (a *app) View() tea.View {
	view := tea.NewView(a.frame)
	view.AltScreen = true
	return view
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	now := time.Now()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height, a.stale = msg.Width, msg.Height, true
		a.link.prompted(now)
	case tea.BackgroundColorMsg:
		if a.theme.Background, a.stale = look.Light, true; msg.IsDark() {
			a.theme.Background = look.Dark
		}
		a.link.prompted(now)
	case tea.CursorPositionMsg:
		a.link.answered()
	case changedMsg:
		if a.stale = true; msg.on == a.awaiting {
			a.awaiting = nil
		}
	case outcome:
		next, follow := msg()
		if cmd, a.stale = follow, true; next != nil {
			a.screen = next
			a.link.prompted(now)
		}
	case tea.KeyPressMsg, tea.PasteMsg:
		if key, ok := msg.(tea.KeyPressMsg); ok && key.Code == tea.KeyF3 {
			break // how a cursor report from the first row also arrives
		}
		a.screen, cmd = a.screen.update(msg)
		a.stale = true
		a.link.prompted(now)
	}
	return a, tea.Batch(cmd, a.redraw(now))
}

// redraw draws a frame if one is due, or sets an alarm for when it will be.
func (a *app) redraw(now time.Time) tea.Cmd {
	if !a.stale || a.width == 0 {
		return nil
	}
	if due := a.link.due(now); due.After(now) {
		if a.alarm.After(now) && !a.alarm.After(due) {
			return nil
		}
		a.alarm = due
		return tea.Tick(due.Sub(now), func(time.Time) tea.Msg { return alarmMsg{} })
	}
	lines, work := a.screen.draw(a.theme, a.width, a.height)
	lines = lines[:min(len(lines), a.height)]
	for i, line := range lines {
		lines[i] = ansi.Truncate(a.theme.Spell(line), a.width, "")
	}
	cmds := []tea.Cmd{work}
	if frame := strings.Join(lines, "\n"); frame != a.frame {
		if a.frame = frame; a.link.sent(now) {
			cmds = append(cmds, tea.RequestCursorPosition)
		}
	}
	a.link.drawn, a.stale = now, false
	if on := a.screen.changed(); on != a.awaiting {
		a.awaiting = on
		cmds = append(cmds, func() tea.Msg { <-on; return changedMsg{on} })
	}
	return tea.Batch(cmds...)
}

// keyboard returns the terminal that keys come from, or nil if there is no
// terminal to hold a screen.
func keyboard() *os.File {
	if !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	if isTerminal(os.Stdin) {
		return os.Stdin
	}
	in, _, err := tea.OpenTTY() // standard input may be the data
	if err != nil {
		return nil
	}
	return in
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// ErrInterrupted means that a signal or a lost terminal ended the work early.
var ErrInterrupted = errors.New("interrupted")

// show runs a screen until it quits or ctx ends. It returns even if the
// terminal has stalled, and leaves the terminal as it found it.
func show(ctx context.Context, keys *os.File, theme look.Theme, first screen) error {
	if before, err := term.GetState(int(keys.Fd())); err == nil {
		defer term.Restore(int(keys.Fd()), before) //nolint:errcheck // it fails only if the terminal is gone
	}
	program := tea.NewProgram(&app{screen: first, theme: theme},
		tea.WithInput(keys), tea.WithColorProfile(theme.Profile), tea.WithoutSignalHandler(), tea.WithFPS(120))
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, err = program.Run()
	}()
	select {
	case <-done:
		if err != nil && !isTerminal(keys) {
			return ErrInterrupted
		}
		return err
	case <-ctx.Done():
	case <-hangUp(keys):
	}
	briefly(func() { program.Quit(); <-done })
	return ErrInterrupted
}

// briefly waits a moment for work that writes to a terminal that may have stalled.
func briefly(work func()) {
	done := make(chan struct{})
	go func() { work(); close(done) }()
	select {
	case <-done:
	case <-time.After(time.Second):
	}
}
