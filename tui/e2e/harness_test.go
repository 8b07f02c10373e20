//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	_ "descent/tui/launch" // so that go test sees when the binary would change
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "descent")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "descent")
	build := exec.Command("go", "build", "-o", binary, "descent")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, out)
	}
	m.Run()
}

// A user has a home of their own, outside the checkout.
type user struct {
	testing.TB
	home string
	env  []string
}

func newUser(t testing.TB, env ...string) user {
	home := t.TempDir()
	return user{t, home, append([]string{"HOME=" + home, "TERM=xterm-256color", "LANG=C.UTF-8", "PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH")}, env...)}
}

func (u user) must(err error) {
	if u.Helper(); err != nil {
		u.Fatal(err)
	}
}

func (u user) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = u.home, u.env
	return cmd
}

func (u user) write(name, text string) {
	u.must(os.WriteFile(filepath.Join(u.home, name), []byte(text), 0o600))
}

func (u user) saves() []string {
	paths, _ := filepath.Glob(filepath.Join(u.home, ".local/state/descent/*.descent"))
	return paths
}

// run returns what descent writes through pipes, and its exit status.
func (u user) run(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := u.command(binary, args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

type result struct {
	Problem struct{ Notes []string }
	Lanes   []struct {
		Name, Spec, Status string
		Steps              int
		Params             []float64
		Epochs             []struct {
			Epoch     float64
			TrainLoss *float64 `json:"train_loss"`
		}
	}
}

func (u user) json(args ...string) (r result) {
	u.Helper()
	out, errs, status := u.run(append(args, "--json", "--params")...)
	if err := json.Unmarshal([]byte(out), &r); err != nil || status != 0 {
		u.Fatalf("%v: status %d, %v, %s", args, status, err, errs)
	}
	return r
}

// A terminal is a pty with an emulator behind it, and a link between them.
type terminal struct {
	user
	cmd           *exec.Cmd
	master, slave *os.File
	exited        chan struct{}
	modes         *unix.Termios // before the program

	mu       sync.Mutex
	screen   *vt.Emulator
	raw      bytes.Buffer
	keys     io.Writer
	received atomic.Int64
}

// A link is a connection's bytes a second and its delay each way.
type link struct {
	rate  int
	delay time.Duration
}

// carry returns a writer that never blocks, as SSH's buffers are large.
func (l link) carry(deliver func([]byte)) io.Writer {
	type packet struct {
		data []byte
		due  time.Time
	}
	queue, free := make(chan packet, 1<<16), time.Now()
	var mu sync.Mutex
	go func() {
		for p := range queue {
			time.Sleep(time.Until(p.due))
			deliver(p.data)
		}
	}()
	return writerFunc(func(data []byte) {
		mu.Lock()
		defer mu.Unlock()
		if now := time.Now(); free.Before(now) {
			free = now
		}
		if l.rate > 0 {
			free = free.Add(time.Duration(len(data)) * time.Second / time.Duration(l.rate))
		}
		queue <- packet{bytes.Clone(data), free.Add(l.delay)}
	})
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) { f(data); return len(data), nil }

func (u user) open(width, height int, args ...string) *terminal {
	return u.openOver(link{}, width, height, u.command(binary, args...))
}

func (u user) openOver(l link, width, height int, cmd *exec.Cmd) *terminal {
	t := &terminal{user: u, cmd: cmd, exited: make(chan struct{}), screen: vt.NewEmulator(width, height)}
	blocking, slave, err := pty.Open()
	u.must(err)
	// Only a non-blocking file can be closed while it is being read.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	u.must(errors.Join(err, unix.SetNonblock(fd, true), blocking.Close()))
	t.master, t.slave = os.NewFile(uintptr(fd), "pty"), slave
	t.resize(width, height)
	t.modes = t.termios()
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = slave, slave, slave, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	u.must(cmd.Start())
	go func() { _ = cmd.Wait(); close(t.exited) }()
	u.Cleanup(func() { _ = cmd.Process.Kill(); <-t.exited; t.master.Close(); slave.Close() })

	t.keys = l.carry(func(data []byte) { _, _ = t.master.Write(data) })
	shown := l.carry(func(data []byte) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.raw.Write(data)
		_, _ = t.screen.Write(data)
	})
	go io.Copy(t.keys, t.screen)              //nolint:errcheck // the terminal's answers, for as long as it lasts
	go io.Copy(writerFunc(func(data []byte) { //nolint:errcheck // likewise
		t.received.Add(int64(len(data)))
		_, _ = shown.Write(data)
	}), t.master)
	return t
}

func (t *terminal) termios() *unix.Termios {
	modes, err := unix.IoctlGetTermios(int(t.slave.Fd()), unix.TCGETS)
	t.must(err)
	return modes
}

func (t *terminal) resize(width, height int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(width, height)
	t.must(pty.Setsize(t.slave, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// stall blocks every write to the terminal.
func (t *terminal) stall() { t.must(unix.IoctlSetInt(int(t.slave.Fd()), unix.TCXONC, unix.TCOOFF)) }

func (t *terminal) press(keys string) { _, _ = t.keys.Write([]byte(keys)) }

func (t *terminal) text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

func (t *terminal) output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.raw.String()
}

func eventually(t testing.TB, holds func() bool, failure func() string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal(failure())
		}
	}
}

// await waits until the screen matches each pattern.
func (t *terminal) await(patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		re := regexp.MustCompile(pattern)
		eventually(t, func() bool { return re.MatchString(t.text()) }, func() string { return "no " + pattern + " in\n" + t.text() })
	}
}

func (t *terminal) exit() int {
	t.Helper()
	select {
	case <-t.exited:
	case <-time.After(20 * time.Second):
		t.Fatal("still running:\n" + t.text())
	}
	return t.cmd.ProcessState.ExitCode()
}

// restored checks the exit status, and that the terminal is as it was.
func (t *terminal) restored(status int) {
	t.Helper()
	if got := t.exit(); got != status {
		t.Errorf("exit status %d, want %d:\n%s", got, status, t.text())
	}
	eventually(t, func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return !t.screen.IsAltScreen() && !t.screen.CursorHidden()
	}, func() string { return "the screen was not restored" })
	if *t.termios() != *t.modes {
		t.Error("the terminal's modes were not restored")
	}
}
