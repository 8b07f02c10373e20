package screen

import "time"

// A link paces frames to what the connection can carry. Frames queue unseen
// inside SSH, so each is sent with a question, where the cursor is, and the next
// waits for the terminal's answer.
type link struct {
	drawn      time.Time
	asked      time.Time
	eagerUntil time.Time
	unanswered int
	answers    bool // the terminal has been known to
}

// FrameTime is the pause between frames while no key is pressed.
const FrameTime = 125 * time.Millisecond

const (
	// After a key, its effect is drawn as soon as it comes, even past a few
	// frames that are on their way.
	eagerTime      = 80 * time.Millisecond
	eagerFrameTime = 4 * time.Millisecond
	eagerFrames    = 4
	answerTimeout  = 5 * time.Second
)

func (l *link) prompted(now time.Time) { l.eagerUntil = now.Add(eagerTime) }

func (l *link) answered() { l.answers, l.unanswered = true, max(0, l.unanswered-1) }

// due is when the next frame may be drawn.
func (l *link) due(now time.Time) time.Time {
	gap, allowed := FrameTime, 1
	if now.Before(l.eagerUntil) || l.drawn.Before(l.eagerUntil.Add(-eagerTime)) {
		gap, allowed = eagerFrameTime, eagerFrames
	}
	if l.answers && l.unanswered >= allowed {
		return l.asked.Add(answerTimeout)
	}
	return l.drawn.Add(gap)
}

// sent notes a frame, and reports whether to ask with it. A terminal that has
// never answered is asked only once.
func (l *link) sent(now time.Time) (ask bool) {
	if !l.answers && l.unanswered > 0 {
		return false
	}
	if now.Sub(l.asked) >= answerTimeout { // the answers were lost, or have stopped
		l.answers, l.unanswered = l.answers && l.unanswered == 0, 0
	}
	l.asked, l.unanswered = now, l.unanswered+1
	return true
}
