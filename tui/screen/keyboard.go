package screen

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	// pasteLimit is how many bytes of a paste are kept: more than any prompt takes.
	pasteLimit = 1024
	// pasteTimeout is the silence after which a paste with no end is over.
	pasteTimeout = 3 * time.Second
	// longestSequence bounds the markers and replies that two reads may split.
	longestSequence = 64
)

var (
	// ctrlC is that key as a plain terminal sends it, as kitty's protocol does
	// with any of the locks on, and as xterm's modifyOtherKeys does.
	ctrlC = regexp.MustCompile(`\x03|\x1b\[99;(5|69|133|197)u|\x1b\[27;5;99~`)
	// reply is a terminal's answer on where its cursor is, or on what it is.
	reply = regexp.MustCompile(`\x1b\[(\d+;\d+R|\?[\d;]*c)`)
)

// A keyboard stands between a terminal and Bubble Tea's decoder. That one looks
// for escape sequences inside a paste too, where a stray byte or a delay can hide
// the end marker, after which it takes every key for more of the paste. So it is
// handed each paste whole and clean.
type keyboard struct {
	*os.File
	interrupt func()       // called on ctrl+c, whatever the decoder makes of it
	replies   atomic.Int64 // so far

	mu       sync.Mutex
	recent   []byte // the end of what was read
	pasting  bool
	paste    []byte
	answers  []byte // that came during it
	lastRead time.Time
}

func (k *keyboard) Read(p []byte) (int, error) {
	room := max(1, len(p)-2*pasteLimit) // a paste that is held back may join what is read
	n, err := k.File.Read(p[:room])
	return copy(p, k.filter(p[:n], time.Now())), err
}

// filter returns what the decoder is to see of the bytes that came at a time.
func (k *keyboard) filter(read []byte, now time.Time) (out []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pasting && now.Sub(k.lastRead) > pasteTimeout {
		out = k.endPaste()
	}
	k.lastRead = now
	for _, b := range read {
		k.recent = append(k.recent[max(0, len(k.recent)-longestSequence):], b)
		var answer []byte
		if b == 'R' || b == 'c' {
			answer = suffix(k.recent, reply)
		}
		if answer != nil {
			k.replies.Add(1)
		}
		switch {
		case !k.pasting:
			out = append(out, b)
			k.pasting = bytes.HasSuffix(k.recent, []byte(pasteStart))
		case answer != nil: // it is no part of the paste, nor of its end marker
			k.recent = k.recent[:len(k.recent)-len(answer)]
			k.paste = bytes.TrimSuffix(k.paste, answer[:len(answer)-1])
			if len(k.answers) < pasteLimit/2 {
				k.answers = append(k.answers, answer...)
			}
		case bytes.HasSuffix(k.recent, []byte(pasteEnd)):
			k.paste = bytes.TrimSuffix(k.paste, []byte(pasteEnd[:len(pasteEnd)-1]))
			out = append(out, k.endPaste()...)
		case len(k.paste) < pasteLimit:
			k.paste = append(k.paste, b)
		}
	}
	if k.pasting && suffix(k.recent, ctrlC) != nil {
		out = append(append(out, k.endPaste()...), ansi.ETX)
	}
	if ctrlC.Match(out) {
		k.interrupt()
	}
	return out
}

// endPaste returns what was held back: the text on one line, its end marker, and any replies.
func (k *keyboard) endPaste() []byte {
	text := ansi.Strip(strings.ToValidUTF8(string(k.paste), ""))
	line := strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
	held := append([]byte(line+pasteEnd), k.answers...)
	k.pasting, k.paste, k.answers = false, nil, nil
	return held
}

// suffix returns the match that a text ends with, or nil.
func suffix(text []byte, pattern *regexp.Regexp) []byte {
	all := pattern.FindAllIndex(text, -1)
	if all == nil || all[len(all)-1][1] < len(text) {
		return nil
	}
	return text[all[len(all)-1][0]:]
}
