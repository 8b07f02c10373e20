package tui

import (
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"descent/engine/mailbox"
	"descent/tui/look"
)

// progress is the latest word on some long work. Any goroutine may set it.
type progress struct {
	latest atomic.Pointer[stage]
	moved  mailbox.Flag
}

type stage struct {
	name  string
	share float64 // negative if unknown
}

func newProgress() *progress {
	p := &progress{moved: mailbox.New()}
	p.set("preparing", -1)
	return p
}

func (p *progress) set(name string, share float64) {
	p.latest.Store(&stage{name, share})
	p.moved.Raise()
}

func (p *progress) line(theme look.Theme, width int) string {
	s := p.latest.Load()
	if s.share < 0 {
		return look.Cut(s.name+"…", width)
	}
	return look.Cut(fmt.Sprintf("%s %3.0f%% %s", theme.Bar(s.share, min(24, width/3)), 100*s.share, s.name), width)
}

// onStderr keeps a line of progress there, if it is a terminal, until stop.
func (p *progress) onStderr(ascii bool) (stop func()) {
	if !isTerminal(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	theme, stopped := look.ThemeFor(os.Stderr, ascii).Basic(), make(chan struct{})
	go func() {
		for shown := false; ; shown = true {
			select {
			case <-time.After(frameTime):
				fmt.Fprint(os.Stderr, "\r", theme.Spell(p.line(theme, widthOf(os.Stderr)-1)), ansi.EraseLineRight)
			case <-stopped:
				if shown {
					fmt.Fprint(os.Stderr, "\r", ansi.EraseLineRight)
				}
				stopped <- struct{}{}
				return
			}
		}
	}()
	return func() { briefly(func() { stopped <- struct{}{}; <-stopped }) }
}

// preparing is the screen while data is read. It keeps keys for the next one.
type preparing struct {
	*progress
	work      func() (screen, error)
	begun     bool
	typed     []tea.Msg
	prompting bool // they are a lane's spec, in which q is a letter
	err       error
}

func (p *preparing) changed() <-chan struct{} { return p.moved }

func (p *preparing) update(msg tea.Msg) (screen, tea.Cmd) {
	key, _ := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case name == "ctrl+c":
		p.err = ErrInterrupted
		return p, tea.Quit
	case name == "q" && !p.prompting:
		return p, tea.Quit
	case name == "a" || name == "enter" || name == "esc":
		p.prompting = name == "a"
	}
	p.typed = append(p.typed, msg)
	return p, nil
}

func (p *preparing) draw(theme look.Theme, width, height int) ([]string, tea.Cmd) {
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
		return outcome(func() (screen, tea.Cmd) {
			if err != nil {
				p.err = err
				return nil, tea.Quit
			}
			cmds := make([]tea.Cmd, len(p.typed))
			for i, msg := range p.typed {
				next, cmds[i] = next.update(msg)
			}
			return next, tea.Batch(cmds...)
		})
	}
}
