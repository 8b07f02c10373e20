//go:build linux

package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"descent/engine/store"
)

func (u user) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(u.home, name)
}

func (u user) stat(name string) fs.FileInfo {
	u.Helper()
	info, err := os.Stat(u.path(name))
	u.must(err)
	return info
}

// stepsIn returns the step of the first lane in each save, in rising order.
func (u user) stepsIn(names ...string) (steps []int) {
	u.Helper()
	for _, name := range names {
		race, err := store.Read(u.path(name))
		u.must(err)
		steps = append(steps, race.Lanes[0].Now.Step)
	}
	slices.Sort(steps)
	return steps
}

func (u user) wantSteps(names []string, want ...int) {
	u.Helper()
	if got := u.stepsIn(names...); !slices.Equal(got, want) {
		u.Errorf("%v are at steps %v, want %v", names, got, want)
	}
}

// script runs a shell script, and returns all that it wrote and its exit status.
func (u user) script(script string) (output string, status int) {
	cmd := u.command("sh", "-c", script)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// visit opens a paused dashboard, presses keys, waits for the screen to match, and quits.
func (u user) visit(keys, until string, args ...string) *terminal {
	u.Helper()
	term := u.open(200, 30, append(args, "--paused")...)
	term.await("lanes")
	term.press(keys)
	term.await(until)
	term.press("q")
	term.restored(0)
	return term
}

func TestARestartLeavesTheOldRaceSaved(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.json("run", "-l", "gd", "--steps", "3000", "--save", "long.descent")

	u.visit("wr", "step 0/3,000", "resume", "long.descent").await("an earlier race is saved at step 3,000", "descent resume ~/long.descent")
	u.wantSteps(append(u.saves(), "long.descent"), 3000)

	u.visit("rnn", "step 2/3,000", "resume", "long.descent")
	u.wantSteps(append(u.saves(), "long.descent"), 2, 3000)

	u.visit("rrnnnub", "step 2,999/3,000", "resume", "long.descent")
	u.wantSteps(append(u.saves(), "long.descent"), 2, 3, 2999)
	u.visit("u", "no restart to undo", "resume").await(" 2,999 ")
}

func TestARaceWithNoPathOutlivesItsRestart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.visit("nnnnnwr", "restarted; u goes back")
	u.wantSteps(u.saves(), 5)
}

func TestQuittingCountsTheRacesThatItDoesNotList(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.visit("nrnrnrnrnrnn", "epoch 2/", "-l", "gd").await("also saved: 2 other races")
	u.wantSteps(u.saves(), 1, 1, 1, 1, 1, 2)
}

func TestTwoWindowsOnOneSave(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.visit("n", "epoch 1/", "-l", "gd", "--save", "race.descent")
	idle, slow := u.open(200, 30, "resume", "race.descent"), u.open(200, 30, "resume", "race.descent")
	idle.await("paused")
	slow.await("paused")
	u.visit("nnnn", "epoch 5/", "resume", "race.descent")
	written := u.stat("race.descent")

	idle.press("x+iq")
	idle.restored(0)
	if files, _ := filepath.Glob(u.path("*.descent")); len(files) != 1 || len(u.saves()) > 0 {
		t.Errorf("the idle window wrote one of %v or %v", files, u.saves())
	}
	slow.press("nq")
	slow.restored(0)
	slow.await("race.descent was changed elsewhere", "descent resume ~/race-2.descent")
	u.wantSteps([]string{"race.descent", "race-2.descent"}, 2, 5)
	if !os.SameFile(written, u.stat("race.descent")) {
		t.Error("the save was replaced")
	}
}

func TestAnIdleWindowNamesNoSaveThatHasGone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.visit("n", "epoch 1/", "-l", "gd")
	idle := u.open(200, 30, "resume")
	idle.await("paused")
	u.visit("w", "saved to", "resume") // which gives the save another name
	idle.press("q")
	idle.restored(0)
	idle.await("the same lanes")
	if text := idle.text(); strings.Contains(text, "descent resume") || len(u.saves()) != 1 {
		t.Errorf("left with %v:\n%s", u.saves(), text)
	}
}

func TestWindowsThatHangUpTogetherKeepBothRaces(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.visit("n", "epoch 1/", "-l", "gd", "--save", "race.descent")
	var windows []*terminal
	for steps := 1; steps <= 2; steps++ {
		term := u.open(80, 24, "resume", "race.descent")
		term.await("paused")
		term.press(strings.Repeat("n", steps))
		term.await("epoch " + strconv.Itoa(1+steps) + "/")
		windows = append(windows, term)
	}
	for _, term := range windows {
		u.must(term.cmd.Process.Signal(syscall.SIGHUP))
	}
	for _, term := range windows {
		term.exit()
	}
	u.wantSteps([]string{"race.descent", "race-2.descent"}, 2, 3)
}

func TestQuickRacesDoNotEvictALongOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.visit("", "paused")
	if len(u.saves()) > 0 {
		t.Errorf("a race that never stepped left %v", u.saves())
	}
	u.visit("+++++ ", "finished", "-l", "sgd", "--steps", "200000")
	u.json("resume", "--steps", "250000")
	u.json("resume", "--steps", "300000")
	u.wantSteps(u.saves(), 300_000)

	long := u.saves()[0]
	for range store.MostAutomatic + 3 { // each puts the one before it among the automatic saves
		u.json("run", "-l", "gd", "--steps", "2", "--save", "quick.descent")
	}
	u.visit("n", "epoch 1/")
	if saves := u.saves(); len(saves) != store.MostAutomatic || !slices.Contains(saves, long) || u.stepsIn(saves...)[0] != 1 {
		t.Errorf("left with saves at steps %v", u.stepsIn(saves...))
	}
}

func TestSavingOverAnotherRaceMovesIt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.json("run", "--steps", "7", "--save", "race.descent")
	_, errs, status := u.run("run", "beale", "--steps", "3", "--save", "race.descent")
	moved := regexp.MustCompile(`has moved to (\S+)`).FindStringSubmatch(errs)
	if status != 0 || moved == nil {
		t.Fatalf("status %d: %s", status, errs)
	}
	u.wantSteps(moved[1:], 7)
	if mode := u.stat(moved[1]).Mode().Perm(); mode != 0o600 {
		t.Errorf("the moved race's mode is %v", mode)
	}

	u.json("resume", "race.descent", "--steps", "4", "--save", "./race.descent")
	u.wantSteps(append(u.saves(), "race.descent"), 4, 7)
}

func TestASaveRespectsModesAndOwners(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	wantMode := func(want fs.FileMode) {
		t.Helper()
		if got := u.stat("race.descent").Mode().Perm(); got != want {
			t.Errorf("the mode is %v, want %v", got, want)
		}
	}
	u.script("umask 027; descent run --steps 1 --save race.descent")
	wantMode(0o640)

	owner := os.Getuid()
	if owner == 0 { // only root can give a file away
		owner = 12345
		u.must(os.Chown(u.path("race.descent"), owner, owner))
	}
	u.script("chmod 604 race.descent; ln -s race.descent link; descent resume link --steps 2")
	wantMode(0o604)
	if got := u.stat("race.descent").Sys().(*syscall.Stat_t).Uid; int(got) != owner {
		t.Errorf("the owner is %d, want %d", got, owner)
	}

	out, status := u.script("chmod 444 race.descent; descent resume race.descent --steps 5")
	if status != 0 || !strings.Contains(out, "read-only") {
		t.Errorf("status %d: %s", status, out)
	}
	out, status = u.script("descent run --save race.descent")
	if status != 1 || !strings.Contains(out, "read-only") {
		t.Errorf("status %d: %s", status, out)
	}
	wantMode(0o444)
	u.wantSteps([]string{"race.descent"}, 2)
	u.wantSteps(u.saves(), 5)
}

func TestWhatAKillLeftIsClearedAway(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.must(os.MkdirAll(u.path(".local/state/descent"), 0o700))
	left := []string{".descent-killed.tmp", ".local/state/descent/.descent-killed.tmp", ".local/state/descent/auto-1.descent123"}
	kept := []string{".descent-busy.tmp", "race.descent2"}
	for _, name := range slices.Concat(left, kept) {
		u.write(name, "half")
		u.must(os.Chtimes(u.path(name), time.Time{}, time.Now().Add(-2*time.Hour)))
	}
	busy, err := os.Open(u.path(kept[0]))
	u.must(err)
	defer busy.Close()
	u.must(syscall.Flock(int(busy.Fd()), syscall.LOCK_EX))

	u.json("run", "--steps", "1", "--save", "race.descent")
	for _, name := range slices.Concat(left, kept) {
		if _, err := os.Stat(u.path(name)); (err == nil) != slices.Contains(kept, name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFullDiskLeavesTheLastGoodSave(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.json("run", "--steps", "10", "--save", "race.descent")
	out, status := u.script("ulimit -f 2; descent resume race.descent --steps 20")
	left, _ := filepath.Glob(u.path(".descent-*"))
	if status != 1 || !strings.Contains(out, "can't save the race in") || len(left)+len(u.saves()) > 0 {
		t.Errorf("status %d, leaving %v: %s", status, left, out)
	}
	u.wantSteps([]string{"race.descent"}, 10)
}

func TestNowhereToSaveIsSaidAtLaunch(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".local", "a file, where a folder should be")
	u.open(80, 24, "--paused").await("this race can't be saved in")

	u.json("run", "--steps", "7", "--save", "race.descent")
	u.json("run", "--steps", "3", "--save", "race.descent")
	u.wantSteps([]string{"race.descent", "race-2.descent"}, 3, 7)
}

func TestVersion1SavesInTheBinary(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.must(os.CopyFS(u.home, os.DirFS("../../engine/store/testdata/version1")))
	before, err := os.ReadFile(u.path("dated.descent"))
	u.must(err)
	shown := u.json("resume", "dated.descent")
	if after, _ := os.ReadFile(u.path("dated.descent")); !bytes.Equal(before, after) {
		t.Error("a race that didn't move was written")
	}
	further := u.json("resume", "dated.descent", "--epochs", "6")
	if epochs := further.Lanes[0].Epochs; len(epochs) != 7 || !reflect.DeepEqual(epochs[:4], shown.Lanes[0].Epochs) {
		t.Errorf("went on with %+v", epochs)
	}

	out, errs, status := u.run("resume", "dashes.descent", "--epochs", "4")
	if status != 1 || !strings.Contains(errs, "reads it differently") || !strings.Contains(out, "train loss per epoch") {
		t.Errorf("status %d: %s%s", status, errs, out)
	}
}

func TestKeysWorkWhileALaneChoosesItsRate(t *testing.T) {
	t.Parallel()
	// Each of these probes takes minutes, and there are more of them than cores.
	args := []string{"spiral", "--model", "mlp:300,300", "--paused", "-l", "gd,batch=1,lr=0.001", "-l", "adam,batch=1", "-l", "nadam,batch=1"}
	term := newUser(t, "GOMAXPROCS=1").open(120, 30, args...)
	term.await("choosing rates")
	term.press("]nn]c")
	term.await(`1 stochastic .* 2 +[0-9.]+ +0\.004`, `4▸.* 2 +[0-9.]+ +0\.004`)
	term.press(" x")
	term.await("choosing rates · step", "space pause")
	term.press("q")
	term.restored(0)
}
