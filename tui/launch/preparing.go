package launch

import (
	"runtime"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"descent/tui/look"
	"descent/tui/screen"
)

// preparing is the screen while data is read. It keeps keys for the next one.
type preparing struct {
	*progress
	work      func() (screen.Screen, error)
	begun     bool
	typed     []tea.Msg
	prompting bool // they are a lane's spec, in which q is a letter
	err       error
}

func (p *preparing) Changed() <-chan struct{} { return p.moved }

func (p *preparing) Update(msg tea.Msg, _ screen.Display) (screen.Screen, tea.Cmd) {
	key, _ := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case name == "ctrl+c":
		p.err = screen.ErrInterrupted
		return p, tea.Quit
	case name == "q" && !p.prompting:
		return p, tea.Quit
	case name == "a" || name == "enter" || name == "esc":
		p.prompting = name == "a"
	}
	p.typed = append(p.typed, msg)
	return p, nil
}

func (p *preparing) Draw(display screen.Display) ([]string, tea.Cmd) {
	theme, width, height := display.Theme, display.Width, display.Height
	lines := make([]string, max(0, height/2-2))
	margin := lipgloss.NewStyle().MarginLeft(max(0, width/2-30))
	for _, line := range []string{theme.Paint(look.Strong, "descent"), p.line(theme, width), theme.Paint(look.Dim, "q quit")} {
		lines = append(lines, margin.Render(line))
	}
	if p.begun {
		return lines, nil
	}
	p.begun = true
	return lines, func() tea.Msg {
		next, err := p.work()
		// The engine has counted the cores. One more thread means that keys never queue behind it.
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
		return screen.Outcome(func() (screen.Screen, tea.Cmd) {
			if err != nil {
				p.err = err
				return nil, tea.Quit
			}
			cmds := make([]tea.Cmd, len(p.typed))
			for i, msg := range p.typed {
				next, cmds[i] = next.Update(msg, display)
			}
			return next, tea.Batch(cmds...)
		})
	}
}
