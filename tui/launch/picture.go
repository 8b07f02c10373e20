package launch

import (
	"context"
	"fmt"
	"path/filepath"

	"descent/engine/problem"
	"descent/tui/picture"
)

// checkPlot refuses a --plot that can't be written, before any race is run for it.
func (s Session) checkPlot() error {
	if s.Plot == "" {
		return nil
	}
	if filepath.Clean(s.Plot) == filepath.Clean(s.SavePath) {
		return problem.SpecError("--plot and --save need a file each")
	}
	if err := picture.Check(s.Plot); err != nil {
		return problem.SpecError("--plot: " + err.Error())
	}
	return nil
}

// writePlot draws the picture that --plot asks for, if it does and no signal has asked to stop.
func (s Session) writePlot(ctx context.Context, draw func() picture.Picture) error {
	if s.Plot == "" || ctx.Err() != nil {
		return nil
	}
	if err := draw().Write(ctx, s.Plot); err != nil {
		return fmt.Errorf("writing the picture: %w", err)
	}
	return nil
}
