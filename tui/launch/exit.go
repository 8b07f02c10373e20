package launch

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"descent/engine/dataset"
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
			if line != screen.ErrInterrupted.Error() {
				fmt.Fprintln(os.Stderr, "descent:", dataset.Printable(line))
			}
		}
	})
	_, badSpec := errors.AsType[problem.SpecError](err)
	_, badOption := errors.AsType[*dataset.UsageError](err)
	switch {
	case errors.Is(err, screen.ErrInterrupted):
		return 130
	case badSpec || badOption:
		return 2
	}
	return 1
}
