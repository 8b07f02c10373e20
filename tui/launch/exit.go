package launch

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"descent/engine/dataset"
	"descent/engine/formula"
	"descent/engine/problem"
	"descent/tui/screen"
)

// Fail reports an error, if there is one, and returns the exit status.
func Fail(err error) int {
	if err == nil {
		return 0
	}
	screen.Briefly(func() {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			switch {
			case line == screen.ErrInterrupted.Error():
			case strings.HasPrefix(line, " "): // it goes on from the line above, as a caret does
				fmt.Fprintln(os.Stderr, dataset.Printable(line))
			default:
				fmt.Fprintln(os.Stderr, "descent:", dataset.Printable(line))
			}
		}
	})
	_, badSpec := errors.AsType[problem.SpecError](err)
	_, badOption := errors.AsType[*dataset.UsageError](err)
	_, badFormula := errors.AsType[*formula.Mistake](err)
	switch {
	case errors.Is(err, screen.ErrInterrupted):
		return 130
	case badSpec || badOption || badFormula:
		return 2
	}
	return 1
}
