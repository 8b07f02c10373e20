//go:build linux

package e2e

import (
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// capped leaves Go's own reservations room for some hundreds of megabytes of heap.
const capped = "ulimit -v 2400000; export GOMAXPROCS=2; exec descent "

func TestManyLongLanesStayWithinBounds(t *testing.T) {
	if testing.Short() {
		t.Skip("long")
	}
	t.Parallel()
	u := newUser(t)
	args := append([]string{"run", "ravine", "--epochs", "25000", "--json", "--save", "race.descent"}, slices.Repeat([]string{"-l", "gd,lr=1e-6"}, 64)...)
	cmd := u.command(binary, args...)
	cmd.Stdout = io.Discard
	u.must(cmd.Run())
	const mostKilobytes, mostSaved = 500 << 10, 110 << 20
	if used := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; used > mostKilobytes || u.stat("race.descent").Size() > mostSaved {
		t.Errorf("%d kB of memory, and a save of %d bytes", used, u.stat("race.descent").Size())
	}
}

func TestARaceThatWouldNotFitIsRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for args, want := range map[string]string{
		"run sigmoid --model mlp:16000000":                     "with --model mlp:16000000 needs",
		"run sigmoid --model mlp:400000 -l gd":                 "ulimit -v leaves",
		"run spiral --model mlp:500,500 -l gd --seeds 100":     "on 100 seeds",
		"run spiral --model mlp:1000,1000 -l lbfgs,memory=100": "ulimit -v leaves",
	} {
		if out, status := u.script(capped + args); status != 1 || strings.Count(out, "\n") != 1 || !strings.Contains(out, want) {
			t.Errorf("%s: status %d, %.300s", args, status, out)
		}
	}
	term := u.openOver(link{}, 80, 24, u.command("sh", "-c", capped+"sigmoid --model mlp:16000000"))
	term.restored(1)
	term.await("of memory")
}

func TestNewLanesAreRefusedOnceMemoryIsFull(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.openOver(link{}, 160, 40, u.command("sh", "-c", capped+"sigmoid --model mlp:40000 -l gd,lr=1e-6 --paused"))
	term.await("paused")
	term.press(strings.Repeat("c", 40))
	term.await("of memory, and ulimit -v leaves")
	term.press("agd,lr=1e-6\r")
	term.await("of memory, and ulimit -v leaves")
	term.press("\x03")
	term.restored(0)
}
