//go:build linux

package e2e

import (
	"strings"
	"testing"
)

func TestARuleFileIsCopiedChangedAndInspected(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	source, _, _ := u.run("list", "momentum")
	u.write("my.rule", strings.Replace(source, "v + g", "v + 2*g", 1))

	// On ½(x² + 50y²) at (2, 1), g is (2, 50).
	term := u.open(120, 30, "ravine", "--init=2,1", "--paused", "-l", "my.rule,lr=0.001,gamma=0.5")
	term.await("paused")
	term.press("ni")
	term.await(`lr = 0.001 · gamma = 0.5`, `v = gamma\*v \+ 2\*g +0.5 × \(0, 0\) \+ 2 × \(2, 50\) → \(4, 100\)`)
	term.press("q")
	term.restored(0)

	u.write("my.rule", "theta = theta - 2g\n")
	_, errs, status := u.run("run", "-l", "my.rule")
	lines := strings.Split(errs, "\n")
	if status != 2 || !strings.Contains(lines[0], "my.rule, line 1, column 18") || strings.Index(lines[2], "^") != strings.Index(lines[1], "2g")+1 {
		t.Errorf("status %d:\n%s", status, errs)
	}
}
