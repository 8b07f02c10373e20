package launch

import (
	"context"
	"os"

	"golang.org/x/term"

	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
)

// Output says how results are written.
type Output struct {
	JSON, CSV, Params, ASCII bool
}

// ForMachines reports whether the output is JSON or CSV.
func (o Output) ForMachines() bool { return o.JSON || o.CSV }

// Page is standard output, for people.
func (o Output) Page() report.Page { return o.page(os.Stdout) }

func (o Output) page(to *os.File) report.Page {
	return report.Page{Out: to, Theme: look.ThemeFor(to, o.ASCII).Basic(), Width: min(120, widthOf(to))}
}

func widthOf(f *os.File) int {
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 100
}

// note tells the user something that is not a result.
func (o Output) note(lines ...string) {
	_ = o.page(os.Stderr).Print(lines) // there is nowhere left to report a failure
}

// patiently waits for output as long as it takes, unless a signal has asked to
// stop and the output goes to a terminal, which may have stalled.
func patiently(ctx context.Context, write func() error) error {
	if !screen.IsTerminal(os.Stdout) {
		return write()
	}
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = write()
	}()
	select {
	case <-done:
		return err
	case <-ctx.Done():
		screen.Briefly(func() { <-done })
		return screen.ErrInterrupted
	}
}
