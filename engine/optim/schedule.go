package optim

import "math"

// Schedule says how the rate changes over a race.
type Schedule string

// The schedules.
const (
	Constant Schedule = "constant"
	Cosine   Schedule = "cosine"
	Linear   Schedule = "linear"
)

// Schedules lists them.
var Schedules = []Schedule{Constant, Cosine, Linear}

// Factor multiplies the rate once the given share of all steps has been taken.
func (s Schedule) Factor(share float64) float64 {
	switch s {
	case Cosine:
		return (1 + math.Cos(math.Pi*share)) / 2
	case Linear:
		return 1 - share
	}
	return 1
}
