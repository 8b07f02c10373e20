package launch

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"

	"descent/engine/mailbox"
	"descent/tui/look"
	"descent/tui/screen"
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
	if !screen.IsTerminal(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	theme, stopped := look.ThemeFor(os.Stderr, ascii).Basic(), make(chan struct{})
	go func() {
		for shown := false; ; shown = true {
			select {
			case <-time.After(screen.FrameTime):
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
	return func() { screen.Briefly(func() { stopped <- struct{}{}; <-stopped }) }
}
