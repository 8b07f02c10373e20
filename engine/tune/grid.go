package tune

import (
	"cmp"
	"math"
	"slices"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/problem"
)

const (
	firstRates  = 10 // three decades of the 1-2-5 ladder
	extraRates  = 2  // in each later round
	extraRounds = 10
)

var defaultLanes = []string{"gd", "momentum", "nesterov", "adam"}

// An Arm is an optimizer and a batch size: a row of the grid.
type Arm struct {
	Lane int // index of the spec that it comes from
	Spec problem.LaneSpec
}

// armsOf crosses the problem's lanes with batch sizes, where they give none.
func armsOf(p *problem.Problem) (arms []Arm, err error) {
	texts := p.Given.Lanes
	if len(texts) == 0 {
		texts = defaultLanes
	}
	for i, text := range texts {
		spec, err := problem.ParseLane(text)
		if err != nil {
			return nil, err
		}
		if _, err := engine.LineupOf(p, spec); err != nil {
			return nil, err
		}
		batches := []int{spec.Batch}
		if spec.Batch == 0 {
			batches = batchSizes(p.TrainRows)
		}
		for _, spec.Batch = range batches {
			arms = append(arms, Arm{i, spec})
		}
	}
	return arms, nil
}

func batchSizes(rows int) (sizes []int) {
	size := 4
	if rows < 64 {
		size = 1
	} else if rows >= 4096 {
		size = 16
	}
	for ; size <= rows/2 && len(sizes) < 4; size *= 4 {
		sizes = append(sizes, size)
	}
	return append(sizes, problem.FullBatch)
}

// firstRungs are the rates round one that is usual for the arm, nearest first.
func firstRungs(p *problem.Problem, s problem.LaneSpec) (rungs []int) {
	usual := cmp.Or(s.Optimizer.UsualRate, 0.01)
	if s.Batch >= p.TrainRows && !p.IsSurface() { // few steps, and no noise
		usual *= 5
	}
	if p.SumsRows() && !s.Optimizer.Adaptive {
		usual /= float64(max(1, min(s.Batch, p.TrainRows)))
	}
	return nearest(analyze.RungOf(usual), firstRates, nil)
}

// nearest returns the n rungs closest to centre that have not been tried.
func nearest(centre, n int, tried []Trial) (rungs []int) {
	for i := 0; len(rungs) < n; i++ {
		rung := centre + (i+1)/2*[]int{-1, 1}[i%2]
		if !slices.ContainsFunc(tried, func(t Trial) bool { return t.Rung == rung }) {
			rungs = append(rungs, rung)
		}
	}
	return rungs
}

// nextRungs returns what an arm would try in another round, and whether it
// needs one: it does while its best rate is at the edge and still improving.
func nextRungs(tried []Trial) (rungs []int, needed bool) {
	best := slices.MinFunc(tried, byLoss)
	if best.Diverged {
		lowest := slices.MinFunc(tried, func(a, b Trial) int { return a.Rung - b.Rung }).Rung
		return []int{lowest - 3, lowest - 6}, true
	}
	neighbours, flat := 0, false
	for _, t := range tried {
		if t.Rung == best.Rung-1 || t.Rung == best.Rung+1 {
			neighbours, flat = neighbours+1, flat || math.Abs(t.Loss-best.Loss) <= 1e-6*best.Loss
		}
	}
	return nearest(best.Rung, extraRates, tried), neighbours < 2 && !flat
}
