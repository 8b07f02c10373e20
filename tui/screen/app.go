package screen

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"descent/tui/look"
)

// app is the Bubble Tea model. It decides when to draw, and the screen what.
type app struct {
	screen  Screen
	display Display
	frame   string

	suspend func() // nil without job control

	link     link
	stale    bool
	awaiting <-chan struct{}
	alarm    time.Time
}

type (
	changedMsg struct{ on <-chan struct{} }
	alarmMsg   struct{}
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
		a.display.Width, a.display.Height, a.stale = msg.Width, msg.Height, true
		a.link.prompted(now)
	case tea.BackgroundColorMsg:
		a.display.Theme.Background, a.stale = look.Light, true
		if msg.IsDark() {
			a.display.Theme.Background = look.Dark
		}
		a.link.prompted(now)
	case tea.CursorPositionMsg:
		a.link.answered()
	case changedMsg:
		a.stale = true
		if msg.on == a.awaiting {
			a.awaiting = nil
		}
	case Outcome:
		next, follow := msg()
		cmd, a.stale = follow, true
		if next != nil {
			a.screen = next
			a.link.prompted(now)
		}
	case tea.KeyPressMsg, tea.PasteMsg:
		key, _ := msg.(tea.KeyPressMsg)
		if key.Code == tea.KeyF3 {
			break // how a cursor report from the first row also arrives
		}
		if key.String() == "ctrl+z" && a.suspend != nil {
			a.suspend()
			break
		}
		a.screen, cmd = a.screen.Update(msg, a.display)
		a.stale = true
		a.link.prompted(now)
	}
	return a, tea.Batch(cmd, a.redraw(now))
}

// redraw draws a frame if one is due, or sets an alarm for when it will be.
func (a *app) redraw(now time.Time) tea.Cmd {
	if !a.stale || a.display.Width == 0 {
		return nil
	}
	if due := a.link.due(now); due.After(now) {
		if a.alarm.After(now) && !a.alarm.After(due) {
			return nil
		}
		a.alarm = due
		return tea.Tick(due.Sub(now), func(time.Time) tea.Msg { return alarmMsg{} })
	}
	lines, work := a.screen.Draw(a.display)
	lines = lines[:min(len(lines), a.display.Height)]
	for i, line := range lines {
		lines[i] = ansi.Truncate(a.display.Theme.Spell(line), a.display.Width, "")
	}
	cmds := []tea.Cmd{work}
	if frame := strings.Join(lines, "\n"); frame != a.frame {
		a.frame = frame
		ask := a.link.sent(now)
		if ask {
			cmds = append(cmds, tea.RequestCursorPosition)
		}
	}
	a.link.drawn, a.stale = now, false
	if on := a.screen.Changed(); on != a.awaiting {
		a.awaiting = on
		cmds = append(cmds, func() tea.Msg { <-on; return changedMsg{on} })
	}
	return tea.Batch(cmds...)
}
