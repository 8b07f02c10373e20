package engine

import (
	"slices"

	"descent/engine/optim"
)

// Position is how far a lane has come.
type Position struct {
	Step    int
	Rows    int     // trained on, over all epochs
	Seconds float64 // of compute time
}

// A Checkpoint is a lane's state after some step. It never changes.
type Checkpoint struct {
	Position
	Scalars optim.Scalars
	Values  Values
}

// Values are a lane's parameters and its rule's slots, each in the order of --init.
type Values interface {
	Params() []float64
	Floats() Floats
	Bytes() int
}

// Floats are the parameters and then the slots. Slots that are left out are zero.
type Floats [][]float64

// Params implements Values.
func (f Floats) Params() []float64 { return f[0] }

// Floats implements Values.
func (f Floats) Floats() Floats { return f }

// Bytes implements Values.
func (f Floats) Bytes() int { return 8 * len(f) * len(f[0]) }

// Checkpoints are a lane's past, oldest first: dense near the present and sparse
// before, so that stepping back replays little.
type Checkpoints []*Checkpoint

const (
	checkpointSeconds = 0.008 // of compute time between them, at the least
	checkpointBytes   = 32 << 20
)

// with returns the checkpoints with c after them, if it is worth keeping.
func (past Checkpoints) with(c *Checkpoint) Checkpoints {
	since := 0.0
	if len(past) > 0 {
		since = past[len(past)-1].Seconds
	}
	if c.Seconds-since < checkpointSeconds {
		return past
	}
	return append(slices.Clip(past), c).Within(checkpointBytes)
}

// Within thins the checkpoints to about that many bytes, but no fewer than two.
func (past Checkpoints) Within(bytes int) Checkpoints {
	for len(past) > 2 && (len(past) > 64 || len(past)*past[0].Values.Bytes() > bytes) {
		// Drop the one that leaves the smallest gap for its age.
		now, previous, drop, least := past[len(past)-1].Step, 0, 0, 2.0
		for i, c := range past[:len(past)-1] {
			if gap := float64(past[i+1].Step-previous) / float64(now-previous); gap < least {
				drop, least = i, gap
			}
			previous = c.Step
		}
		past = slices.Concat(past[:drop], past[drop+1:])
	}
	return past
}

func (past Checkpoints) until(step int) Checkpoints {
	for len(past) > 0 && past[len(past)-1].Step > step {
		past = past[:len(past)-1]
	}
	return past
}
