package tune

import (
	"cmp"
	"slices"

	"descent/engine/analyze"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
)

const extraRounds = 10

// A ladder says how many rates each arm tries, at first and in each later round.
type ladder struct{ first, extra int }

var (
	loneLadder    = ladder{first: 10, extra: 2}
	stackedLadder = ladder{first: 16, extra: 8} // fills stacks, where more rates cost little
)

var defaultLanes = []string{"gd", "momentum", "nesterov", "adam"}

// An Arm is an optimizer and a batch size: a row of the grid.
type Arm struct {
	Lane int              // index of the spec that it comes from
	Spec problem.LaneSpec // not filled. If it has a rate, the arm has one trial
}

// armsOf crosses the problem's lanes with batch sizes for so many rows, where they give none.
func armsOf(p *problem.Problem, rows int) (arms []Arm, err error) {
	texts := p.Given.Lanes
	if len(texts) == 0 {
		texts = defaultLanes
	}
	for i, text := range texts {
		spec, err := problem.ParseLane(text)
		if err != nil {
			return nil, err
		}
		filled, err := p.Fill(spec)
		if err != nil {
			return nil, err
		}
		if spec.Optimizer.LineSearch {
			spec.Batch, spec.Keys = filled.Batch, spec.Keys.With(optim.Rate, filled.Rate())
		}
		batches := []int{spec.Batch}
		if spec.Batch == 0 {
			batches = batchSizes(rows)
		}
		for _, batch := range batches {
			spec.Batch = batch
			arms = append(arms, Arm{Lane: i, Spec: spec})
		}
	}
	return arms, nil
}

// batchSizes are up to four sizes, each four times the last, and then the full batch.
func batchSizes(rows int) (sizes []int) {
	const fewRows, manyRows, growth, mostSizes = 64, 4096, 4, 4
	size := growth
	if rows < fewRows {
		size /= growth
	} else if rows >= manyRows {
		size *= growth
	}
	for ; size <= rows/2 && len(sizes) < mostSizes; size *= growth {
		sizes = append(sizes, size)
	}
	return append(sizes, problem.FullBatch)
}

func ladderFor(split *problem.Problem, arms []Arm) ladder {
	alone := func(arm Arm) bool { return !arm.Spec.HasRate() && train.StackWidth(split, arm.Spec) == 1 }
	if slices.ContainsFunc(arms, alone) {
		return loneLadder
	}
	return stackedLadder
}

// firstRungs are the rates round one that is usual for the arm, nearest first.
func (l ladder) firstRungs(split *problem.Problem, s problem.LaneSpec) []int {
	const usualRate, sharedRate, fullBatchFactor = 0.01, 0.02, 5
	usual := cmp.Or(s.Optimizer.UsualRate, usualRate)
	if s.Batch >= split.TrainRows && !split.IsSurface() && l == loneLadder { // few steps, and no noise
		usual *= fullBatchFactor
	}
	if l == stackedLadder && usual >= usualRate && usual < 10*usualRate { // it is wide enough for these to share
		usual = sharedRate
	}
	if split.SumsRows() && !s.Optimizer.Adaptive {
		usual /= float64(max(1, min(s.Batch, split.TrainRows)))
	}
	return nearest(analyze.RungOf(usual), l.first, nil)
}

// nearest returns the n rungs closest to centre that have not been tried.
func nearest(centre, n int, tried []Trial) (rungs []int) {
	add := func(rung int) {
		if len(rungs) < n && !slices.ContainsFunc(tried, func(t Trial) bool { return t.Rung == rung }) {
			rungs = append(rungs, rung)
		}
	}
	add(centre)
	for distance := 1; len(rungs) < n; distance++ {
		add(centre + distance)
		add(centre - distance)
	}
	return rungs
}

// nextRungs returns what an arm would try in another round, and whether it
// needs one: it does while its best rate is at the edge and still improving.
func (l ladder) nextRungs(st State, arm int) (rungs []int, needed bool) {
	row := st.Row(arm)
	best := slices.MinFunc(row, byLoss)
	if best.Diverged {
		for i := range l.extra {
			rungs = append(rungs, row[0].Rung-(i+1)*analyze.RungsPerDecade)
		}
		return rungs, true
	}
	neighbours, flat := 0, false
	for _, t := range row {
		if t.Rung == best.Rung-1 || t.Rung == best.Rung+1 {
			neighbours++
			flat = flat || st.Excess(t.Loss, best.Loss) <= alwaysTied
		}
	}
	return nearest(best.Rung, l.extra, row), neighbours < 2 && !flat
}

// plan returns a round's trials, in groups that run together. The arms take turns,
// so that a search that is cut short is still even. If one needs more, all get more.
func (s *Search) plan(round int) (groups [][]Trial) {
	st, needed := s.State(), round == 0
	byArm := make([][][]Trial, len(st.Arms))
	for a, arm := range st.Arms {
		var rungs []int
		switch {
		case arm.Spec.HasRate() && round == 0:
			const leastRate = 1e-300 // a rate of 0 needs a place in the grid too
			rungs = []int{analyze.RungOf(max(arm.Spec.Rate(), leastRate))}
		case arm.Spec.HasRate():
		case round == 0:
			rungs = s.ladder.firstRungs(s.splits[0], arm.Spec)
		default:
			var more bool
			rungs, more = s.ladder.nextRungs(st, a)
			needed = needed || more
		}
		var trials []Trial
		for _, rung := range rungs {
			trials = append(trials, st.trialAt(a, rung))
		}
		byArm[a] = slices.Collect(slices.Chunk(trials, train.StackWidth(s.splits[0], arm.Spec)))
	}
	for turn := 0; turn < s.ladder.first && needed; turn++ {
		for _, own := range byArm {
			if turn < len(own) {
				groups = append(groups, own[turn])
			}
		}
	}
	return groups
}

// Setting is the filled lane of a cell of the grid, whether or not it has been tried.
func (st State) Setting(arm, rung int) problem.LaneSpec {
	spec := st.Arms[arm].Spec
	if !spec.HasRate() {
		spec = spec.WithRate(analyze.Rung(rung))
	}
	filled, _ := st.Fill(spec) // armsOf has seen it
	return filled
}

func (st State) trialAt(arm, rung int) Trial {
	return Trial{Arm: arm, Rung: rung, Spec: st.Setting(arm, rung), Seed: st.Spec.Seed, Budget: st.Spec.Budget}
}

// Row returns an arm's trials that are done, by rate.
func (st State) Row(arm int) (row []Trial) {
	for _, t := range st.Trials {
		if t.Arm == arm && t.Done {
			row = append(row, t)
		}
	}
	slices.SortFunc(row, func(a, b Trial) int { return a.Rung - b.Rung })
	return row
}
