//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode"

	"golang.org/x/sys/unix"
)

// shell starts an interactive one, which has job control, and waits for its prompt.
func (u user) shell(name string, args ...string) *terminal {
	if _, err := exec.LookPath(name); err != nil {
		u.Skip(name, "is not installed")
	}
	term := u.openOver(link{}, 80, 24, u.command(name, args...))
	term.await(`[$#%>]`)
	return term
}

func (t *terminal) awaitAltScreen(want bool) {
	t.Helper()
	eventually(t, func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.screen.IsAltScreen() == want
	}, func() string { return "on the wrong screen:\n" + t.text() })
}

// job is the process in the terminal's foreground.
func (t *terminal) job() (pid int) {
	master, err := t.master.SyscallConn()
	t.must(err)
	t.must(master.Control(func(fd uintptr) { pid, err = unix.IoctlGetInt(int(fd), unix.TIOCGPGRP) }))
	t.must(err)
	return pid
}

func TestSuspendingAndComingBack(t *testing.T) {
	t.Parallel()
	term := newUser(t).shell("bash", "--norc")
	term.press("descent ravine --paused\n")
	term.await("paused · ")
	job := term.job()
	for i, stop := range []func(){
		func() { term.press("\x1a") },
		func() { term.must(syscall.Kill(job, syscall.SIGTSTP)) },
		func() { term.must(syscall.Kill(job, syscall.SIGSTOP)) },
	} {
		stop()
		term.await("Stopped")
		if i < 2 { // SIGSTOP can't be caught
			term.awaitAltScreen(false)
		}
		term.press("clear; fg\n")
		term.await("paused", `\? help`)
		term.press("n")
		term.await(fmt.Sprintf(`paused · \w+ %d/`, i+1))
	}
	term.press("q")
	term.await("saved; to go on")
}

func TestASuspendedRaceIsSavedWhenKilled(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.shell("bash", "--norc")
	term.press("descent ravine --paused\n")
	term.await("paused · ")
	term.press("n")
	term.await(`paused · \w+ 1/`)
	term.press("\x1a")
	term.await("Stopped")
	term.press("bg; kill %1; wait %1; echo status $?\n")
	term.await("saved; to go on", "status 130")
}

func TestCtrlZWithNoJobControl(t *testing.T) {
	t.Parallel()
	term := newUser(t).open(80, 24, "ravine", "--paused")
	term.await("paused")
	term.press("\x1a")
	term.await("no shell")
	term.must(term.cmd.Process.Signal(syscall.SIGTSTP))
	term.press("n")
	term.await(`paused · \w+ 1/`)
	term.press("q")
	term.restored(0)
}

func TestSIGQUITRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.open(80, 24, "ravine", "--paused")
	term.press("n")
	term.await(`paused · \w+ 1/`)
	term.must(term.cmd.Process.Signal(syscall.SIGQUIT))
	term.restored(130)
	if len(u.saves()) != 1 || strings.Contains(term.output(), "goroutine") {
		t.Errorf("saves %v after\n%s", u.saves(), term.text())
	}
}

func TestKeysOutliveAnOddPaste(t *testing.T) {
	t.Parallel()
	term := newUser(t).open(80, 24, "ravine", "--paused")
	term.await("paused")
	for i, parts := range [][]string{
		{"\x1b[200~q\x9dq\x1b[201~"},
		{"\x1b[200~q\x1b]q\x1b[201~"},
		{"\x1b[200~q\x1b", "[201~"},
		{"\x1b[200~q\x1b[20", "1~"},
		{"\x1b[200~" + strings.Repeat("q”", 5000) + "\x1b[201~"},
	} {
		for _, part := range parts[:len(parts)-1] {
			term.press(part)
			time.Sleep(250 * time.Millisecond)
		}
		term.press(parts[len(parts)-1] + "n")
		term.await(fmt.Sprintf(`paused · \w+ %d/`, i+1))
	}
	term.press("a\x1b[200~adam,name=pas\x9dted\n\x1b[201~\r")
	term.await(`. *pasted +\d`)
}

func TestCtrlCAlwaysQuits(t *testing.T) {
	t.Parallel()
	for name, keys := range map[string]string{
		"in a paste":            "\x1b[200~abc\x03",
		"as kitty sends it":     "\x1b[200~abc\x1b[99;5u",
		"in an escape sequence": "\x1b]abc\x03",
		"after escape":          "\x1b\x03",
		"in the prompt":         "aabc\x03",
		"on a stalled terminal": "\x03",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term := newUser(t).open(80, 24, "ravine", "--paused")
			term.await("paused")
			if strings.Contains(name, "stalled") {
				term.stall()
				term.press(keys)
				if status := term.exit(); status != 130 {
					t.Errorf("exit status %d", status)
				}
				return
			}
			term.press(keys)
			term.restored(0)
		})
	}
}

func TestQuittingOnASlowLinkLeavesNoReply(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.openOver(link{delay: 300 * time.Millisecond}, 80, 24, u.command("sh", "-c", `descent ravine; echo ready; read line; echo "typed ${#line}."`))
	term.await("running")
	term.press("q")
	term.await("ready")
	term.press("\n")
	term.await(`typed 0\.`)
}

func TestASCIIWithoutBeingTold(t *testing.T) {
	t.Parallel()
	for setting, ascii := range map[string]bool{
		"LANG=C": true, "LC_ALL=de_DE.ISO-8859-1": true, "LC_CTYPE=POSIX": true, "TERM=vt100": true,
		"LANG=": false, "LC_ALL=en_GB.utf8": false,
	} {
		term := newUser(t, setting).open(80, 24, "ravine", "--paused")
		term.await("paused", "help")
		term.press("q")
		term.restored(0)
		if plain := !strings.ContainsFunc(term.output(), func(r rune) bool { return r > unicode.MaxASCII }); plain != ascii {
			t.Errorf("%s: only ASCII is %v", setting, plain)
		}
	}
}

func TestFlagValues(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	if steps := u.json("run", "ravine", "-l", "gd", "--epochs", "010").Lanes[0].Steps; steps != 10 {
		t.Errorf("--epochs 010 took %d steps", steps)
	}
	_, errs, status := u.run("run", "--save", "--csv")
	if _, err := os.Stat(filepath.Join(u.home, "--csv")); err == nil || status != 2 || !strings.Contains(errs, "--save") {
		t.Errorf("--save --csv: status %d, %s", status, errs)
	}
}

// replayed runs the command that a dashboard leaves behind, and returns its results.
func (t *terminal) replayed() (r result) {
	t.Helper()
	t.press("++++++")
	t.await("finished")
	t.press("q")
	t.restored(0)
	t.await("saved; to go on")
	command := regexp.MustCompile(`from the start:.*\n(.*)\r`).FindStringSubmatch(t.output())[1]
	out, err := t.command("bash", "-c", "{ "+command+" --json --params; } | tail -1").Output()
	if err != nil || json.Unmarshal(out, &r) != nil {
		t.Fatalf("%s: %v, %s", command, err, out)
	}
	return r
}

func TestTheReplayCommandReplays(t *testing.T) {
	t.Parallel()
	u := newUser(t, "LANG=C")
	u.write("données.csv", "\"size, net\",\"age, années\",rooms,\"price, €\"\n1,5,2,3\n2,3,1,5\n3,8,4,6\n4,1,3,9\n5,2,2,12\n")
	race := []string{"données.csv", "--target", "price, €", "--drop", `age\, années`, "-l", "adam,schedule=cosine", "-l", "sgd", "--epochs", "5"}
	if got, want := u.open(80, 24, race...).replayed(), u.json(race...); !reflect.DeepEqual(got.Lanes, want.Lanes) {
		t.Errorf("replayed as\n%+v, want\n%+v", got, want)
	}
	u.json(append(race, "--save", "race.descent")...)
	got := u.open(80, 24, "resume", "race.descent", "--epochs", "9").replayed()
	if want := u.json("resume", "race.descent"); !reflect.DeepEqual(got.Lanes, want.Lanes) {
		t.Errorf("once extended, replayed as\n%+v, want\n%+v", got, want)
	}
}
