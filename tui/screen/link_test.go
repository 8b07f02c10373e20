package screen

import (
	"testing"
	"time"
)

func TestFramesWaitForTheTerminal(t *testing.T) {
	var l link
	now := time.Unix(1000, 0)
	frame := func() (asked bool) {
		now = l.due(now)
		l.drawn = now
		return l.sent(now)
	}
	l.drawn = now
	if !frame() || frame() || l.due(now) != now.Add(FrameTime) {
		t.Error("a terminal that never answers should be asked once, and not waited for")
	}
	if l.answered(); !frame() || l.due(now) != now.Add(answerTimeout) {
		t.Error("one that answers should be waited for")
	}
	if l.prompted(now); l.due(now) != now.Add(eagerFrameTime) {
		t.Error("a key's effect shouldn't wait")
	}
}
