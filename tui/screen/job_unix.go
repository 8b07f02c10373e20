//go:build unix

package screen

import (
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"
)

// controlJob gives the terminal back on SIGTSTP and takes it again after fg, until
// done. It returns what ctrl+z does, or nil if no shell could bring the job back.
//
// Bubble Tea's own Suspend stops the process with SIGTSTP, which has no effect
// once a Go program has caught it.
func controlJob(t *terminal, program *tea.Program, done <-chan struct{}) (suspend func()) {
	if !underJobControl() {
		return nil
	}
	stops, continues := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(stops, unix.SIGTSTP)
	signal.Notify(continues, unix.SIGCONT)

	// offScreen runs work between leaving the screen and drawing all of it again.
	offScreen := func(work func() error) {
		back := make(chan struct{})
		program.Send(tea.Exec(interlude(work), func(error) tea.Msg { close(back); return nil })())
		select {
		case <-back:
		case <-done:
		}
	}
	stop := func() error {
		t.awaitReplies()
		t.release()
		if len(continues) == 0 { // or else the rest of the job was stopped first, and fg has come
			_ = unix.Kill(0, unix.SIGSTOP) // a process may always signal its own group
		}
		<-continues
		t.awaitForeground()
		return t.take()
	}
	go func() {
		defer signal.Stop(stops)
		defer signal.Stop(continues)
		for {
			select {
			case <-stops:
				offScreen(stop)
			case <-continues: // after a SIGSTOP, which gives no chance to tidy up
				t.awaitForeground()
				_ = t.take() // at once, as leaving the screen asks the terminal a question
				offScreen(t.take)
			case <-done:
				return
			}
		}
	}()
	return func() { _ = unix.Kill(os.Getpid(), unix.SIGTSTP) }
}

// underJobControl reports whether a shell has made this job a process group of its
// own. Under ssh -t host descent, or as tmux's command, it is in the session's first.
func underJobControl() bool {
	session, err := unix.Getsid(0)
	return err == nil && session != syscall.Getpgrp() && !signal.Ignored(unix.SIGTSTP)
}

// awaitForeground lets the race go on after bg, where touching the terminal would
// stop it. No signal tells a running job of fg.
func (t *terminal) awaitForeground() {
	for {
		group, err := unix.IoctlGetInt(int(t.in.Fd()), unix.TIOCGPGRP)
		if err != nil || group == syscall.Getpgrp() {
			return
		}
		time.Sleep(FrameTime)
	}
}

// An interlude is work that tea.Exec runs in place of another program.
type interlude func() error

func (i interlude) Run() error        { return i() }
func (interlude) SetStdin(io.Reader)  {}
func (interlude) SetStdout(io.Writer) {}
func (interlude) SetStderr(io.Writer) {}
