package train

import (
	"slices"

	"descent/engine/history"
)

// Position is how far a lane has come.
type Position struct {
	Step    int
	Rows    int     // trained on, over all epochs
	Worked  int     // rows whose gradient or loss has been worked out, counted each time
	Seconds float64 // of compute time
}

// A Checkpoint is a lane's state after some step. It never changes.
type Checkpoint struct {
	Position
	Values Values
}

// Values are a lane's parameters and its rule's state.
type Values interface {
	Params() []float64
	Floats() Floats
	Bytes() int
}

// Floats are Values as plain numbers. What is shaped like θ is in the order of --init.
type Floats struct {
	Theta []float64
	// State is the rule's, by name. What is left out has its start value.
	State map[string][]float64
}

// Params implements Values.
func (f Floats) Params() []float64 { return f.Theta }

// Floats implements Values.
func (f Floats) Floats() Floats { return f }

// Bytes implements Values.
func (f Floats) Bytes() int {
	count := len(f.Theta)
	for _, values := range f.State {
		count += len(values)
	}
	return count * float64Bytes
}

const float64Bytes = 8

// Checkpoints are a lane's past, oldest first: dense near the present and sparse
// before, so that stepping back replays little.
type Checkpoints []*Checkpoint

// checkpointSeconds is the least compute time between them.
const checkpointSeconds = 0.008

// with returns the checkpoints with c after them, if it is worth keeping.
func (past Checkpoints) with(c *Checkpoint, bytes int) Checkpoints {
	since := 0.0
	if len(past) > 0 {
		since = past[len(past)-1].Seconds
	}
	if c.Seconds-since < checkpointSeconds {
		return past
	}
	return past.plus(c, bytes)
}

func (past Checkpoints) plus(c *Checkpoint, bytes int) Checkpoints {
	return append(slices.Clip(past), c).Within(bytes)
}

// Within thins the checkpoints to about that many bytes, but no fewer than two.
func (past Checkpoints) Within(bytes int) Checkpoints {
	for len(past) > history.LeastCheckpoints && (len(past) > history.MostCheckpoints || len(past)*past[0].Values.Bytes() > bytes) {
		drop := past.leastMissed()
		past = slices.Concat(past[:drop], past[drop+1:])
	}
	return past
}

// leastMissed is the checkpoint that would leave the smallest gap for its age.
func (past Checkpoints) leastMissed() (index int) {
	now, previous, least := past[len(past)-1].Step, 0, 1.0
	for i, c := range past[:len(past)-1] {
		if gap := float64(past[i+1].Step-previous) / float64(now-previous); gap < least {
			index, least = i, gap
		}
		previous = c.Step
	}
	return index
}

func (past Checkpoints) until(step int) Checkpoints {
	for len(past) > 0 && past[len(past)-1].Step > step {
		past = past[:len(past)-1]
	}
	return past
}
