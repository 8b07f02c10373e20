package launch

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/tui/dashboard"
	"descent/tui/look"
)

// A window holds the keeper of a dashboard's races. The screen starts it, and
// whoever ends the screen finishes it, even if the screen is stuck.
type window struct {
	mu     sync.Mutex
	keeper *store.Keeper
	cancel context.CancelFunc
	ended  []store.Ending // of its keepers so far, less their races, which take memory
}

// start begins a race that is saved as it goes, and returns its dashboard.
func (w *window) start(ctx context.Context, p *problem.Problem, from engine.Snapshot, saver *store.Saver) *dashboard.Dashboard {
	w.mu.Lock()
	defer w.mu.Unlock()
	ctx, w.cancel = context.WithCancel(ctx)
	w.keeper = store.Keep(p, from, saver)
	return dashboard.New(ctx, w.keeper)
}

// finish stops and saves the race, if there is one.
func (w *window) finish() (store.Ending, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	keeper := w.keeper
	if keeper == nil {
		return store.Ending{}, nil
	}
	w.cancel()
	w.keeper = nil
	ending, err := keeper.Finish()
	w.ended = append(w.ended, store.Ending{Path: ending.Path, Earlier: ending.Earlier, Notes: ending.Notes})
	return ending, err
}

// allSaved says how to go on with the races of every keeper that has finished.
func (w *window) allSaved(theme look.Theme) (lines []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, ending := range w.ended {
		lines = append(lines, whereSaved(theme, ending)...)
	}
	return lines
}

// whereSaved says how to go on with a window's races.
func whereSaved(theme look.Theme, e store.Ending) []string {
	const mostListed = 3
	lines := append([]string{}, e.Notes...)
	for _, earlier := range e.Earlier[:min(mostListed, len(e.Earlier))] {
		heading := fmt.Sprintf("an earlier race is saved at step %s:", look.Count(earlier.Steps))
		lines = append(lines, theme.Paint(look.Dim, heading), resumeCommand(earlier.Path))
	}
	if more := len(e.Earlier) - mostListed; more > 0 {
		lines = append(lines, theme.Paint(look.Dim, "also saved: "+look.Counted(more, "other race")))
	}
	if e.Path != "" {
		lines = append(lines, theme.Paint(look.Dim, "saved; to go on:"), resumeCommand(e.Path))
	}
	return lines
}

// resumeCommand is short enough for one line where the save is under the home folder.
func resumeCommand(path string) string {
	quoted := shellescape.Quote(path)
	if home, err := os.UserHomeDir(); err == nil && quoted == path {
		if rest, ok := strings.CutPrefix(path, home+"/"); ok {
			quoted = "~/" + rest
		}
	}
	return "descent resume " + dataset.Printable(quoted)
}
