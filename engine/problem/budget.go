package problem

import (
	"slices"
	"strconv"

	"descent/engine/history"
)

// A Clock is a measure of how far a lane has come.
type Clock string

// The clocks.
const (
	Epochs Clock = "epochs"
	Steps  Clock = "steps"
	Time   Clock = "time" // seconds of compute time
	// Passes counts the work of the steps in whole passes over the training rows.
	// It differs from Epochs for a rule that looks at a row more than once.
	Passes Clock = "passes"
)

// Clocks lists them in the order that the dashboard goes through.
var Clocks = []Clock{Epochs, Steps, Time, Passes}

// budgetClocks are those that a budget can be set on.
var budgetClocks = []Clock{Epochs, Steps, Time}

// Of is a point's position on the clock.
func (c Clock) Of(p history.Point) float64 {
	switch c {
	case Steps:
		return float64(p.Step)
	case Time:
		return p.Seconds
	case Passes:
		return p.Passes
	}
	return p.Epoch
}

// Budget is how far each lane goes.
type Budget struct {
	Clock  Clock   `json:"clock"`
	Amount float64 `json:"amount"`
}

// MaxBudget is the largest amount on any clock.
const MaxBudget = 1_000_000_000

// ForEpochs is a budget of so many epochs.
func ForEpochs(n float64) Budget { return Budget{Epochs, n} }

// ForSteps is a budget of so many steps.
func ForSteps(n float64) Budget { return Budget{Steps, n} }

// Check refuses an unknown clock, or an amount out of range.
func (b Budget) Check() error {
	if b != (Budget{}) && !slices.Contains(budgetClocks, b.Clock) {
		return SpecErrorf("budget on the clock %q: want epochs, steps or time", b.Clock)
	}
	if !(b.Amount >= 0 && b.Amount <= MaxBudget) {
		return SpecErrorf("--%s %s: want 0 to %d", b.Clock, strconv.FormatFloat(b.Amount, 'f', -1, 64), MaxBudget)
	}
	return nil
}
