// Package trained takes a lane out of its race, to predict for new rows or to go on in PyTorch.
package trained

import (
	"errors"
	"math"
	"slices"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/train"
)

// A Model is one lane of a race on data, at its present parameters.
type Model struct {
	*problem.Setup
	Lane   train.Lane
	Number int // the lane's, from 1
}

var errSurface = problem.SpecError("this race is on a surface or a formula, so it has no data and no model")

// Best returns the lane with the lowest test loss, or training loss if there are
// no test rows, among those that are on.
func Best(race engine.Snapshot) (Model, error) {
	if race.IsSurface() {
		return Model{}, errSurface
	}
	best, lowest := -1, math.Inf(1)
	for _, i := range race.Racing() {
		l := &race.Lanes[i]
		if loss := judged(l); loss < lowest && isSound(l) {
			best, lowest = i, loss
		}
	}
	if best < 0 {
		return Model{}, errors.New("every lane has diverged or is off, so there is no model to use")
	}
	return Pick(race, best+1)
}

// Pick returns the lane with the given number.
func Pick(race engine.Snapshot, number int) (Model, error) {
	if race.IsSurface() {
		return Model{}, errSurface
	}
	if number < 1 || number > len(race.Lanes) {
		return Model{}, problem.SpecErrorf("--pick %d: the race has lanes 1 to %d", number, len(race.Lanes))
	}
	m := Model{Setup: race.Setup, Lane: race.Lanes[number-1], Number: number}
	if !isSound(&m.Lane) {
		return m, problem.SpecErrorf("--pick %d: that lane has diverged", number)
	}
	return m, nil
}

func judged(l *train.Lane) float64 {
	if l.Setup.TestRows > 0 {
		return l.Curve.Last().TestLoss
	}
	return l.Curve.Last().TrainLoss
}

func isSound(l *train.Lane) bool {
	return !l.Diverged && !slices.ContainsFunc(l.Now.Values.Params(), func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}

// Loss is what Best goes by: the latest test loss, or training loss if there are no test rows.
func (m Model) Loss() float64 { return judged(&m.Lane) }
