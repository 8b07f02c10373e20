package screen

import (
	"bytes"
	"os"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/cancelreader"
	"golang.org/x/term"
)

// Keyboard returns the terminal that keys come from, or nil if there is no
// terminal to hold a screen.
func Keyboard() *os.File {
	if !IsTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	if IsTerminal(os.Stdin) {
		return os.Stdin
	}
	in, _, err := tea.OpenTTY() // standard input may be the data
	if err != nil {
		return nil
	}
	return in
}

// IsTerminal reports whether a file is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

const (
	// firstReplyTimeout is how long a terminal has to show that it replies at all.
	firstReplyTimeout = 1500 * time.Millisecond
	// lastReplyTimeout is how long one that does is waited for at the end.
	lastReplyTimeout = 2 * time.Second
)

// A questioner is standard output. It counts the questions that it carries.
type questioner struct {
	*os.File
	questions atomic.Int64
}

func (q *questioner) Write(p []byte) (int, error) {
	n, err := q.File.Write(p)
	for _, question := range []string{ansi.RequestCursorPositionReport, ansi.RequestPrimaryDeviceAttributes} {
		q.questions.Add(int64(bytes.Count(p[:n], []byte(question))))
	}
	return n, err
}

// A terminal is the one that a screen is shown on. It is put in raw mode here,
// not by Bubble Tea, so that it stays so until its last reply has come.
type terminal struct {
	in     *keyboard
	out    *questioner
	opened time.Time
	before atomic.Pointer[term.State] // nil while it isn't ours
}

func newTerminal(keys *os.File, interrupt func()) *terminal {
	return &terminal{in: &keyboard{File: keys, interrupt: interrupt}, out: &questioner{File: os.Stdout}, opened: time.Now()}
}

// take puts the terminal in raw mode, again if need be.
func (t *terminal) take() error {
	before, err := term.MakeRaw(int(t.in.Fd()))
	t.before.CompareAndSwap(nil, before)
	return err
}

// release leaves the terminal's modes as take found them.
func (t *terminal) release() {
	if before := t.before.Swap(nil); before != nil {
		_ = term.Restore(int(t.in.Fd()), before) // it fails only if the terminal is gone
	}
}

// awaitReplies reads the replies that are on their way, or the shell would take
// them for typing. Bubble Tea waits only half a second, less than a slow link takes.
func (t *terminal) awaitReplies() {
	reader, err := cancelreader.NewReader(t.in)
	if err != nil {
		return
	}
	defer reader.Close()
	deadline := time.Now().Add(lastReplyTimeout)
	buffer := make([]byte, 4*pasteLimit)
	for err == nil && t.in.replies.Load() < t.out.questions.Load() {
		until := deadline
		if t.in.replies.Load() == 0 {
			until = t.opened.Add(firstReplyTimeout)
		}
		timer := time.AfterFunc(time.Until(until), func() { reader.Cancel() })
		_, err = reader.Read(buffer)
		timer.Stop()
	}
}
