package analyze

import (
	"context"
	"math"
	"runtime"
	"slices"

	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
)

// A rehearsal is a lane's race, cut down where need be to what a probe can afford
// for each rate. It has the problem's usual budget, whatever was given, so that a
// lane that is extended has the rate that it would have had from the start.
type rehearsal struct {
	*problem.Problem
	spec  problem.LaneSpec
	watch train.Watch
	// rateScale turns a rate of the rehearsal into one of the race.
	rateScale float64
	cutDown   bool // it trains on fewer rows than the race
	// goal is the loss at a surface's lowest minimum, and −Inf if none is known.
	// Going below it is to run off downhill, which is no better than staying above.
	goal float64
}

const (
	rehearsalLooks = 20
	judgeRows      = 512 // that the loss is taken over on the way
	leastSteps     = 200 // unless the race itself has fewer

	mostSurfaceSteps = 20_000
	surfaceLooks     = 200
)

func rehearse(ctx context.Context, p *problem.Problem, s problem.LaneSpec) rehearsal {
	s.Schedule, s.Stop, s.Keys = optim.Constant, 0, s.Keys.Without(optim.Warmup)
	if p.IsSurface() {
		steps := float64(p.UsualEpochs)
		if p.Spec.Budget.Clock != problem.Time { // where there is no floor, a longer race gets further down
			steps = min(max(steps, p.Spec.Budget.Amount), mostSurfaceSteps)
		}
		r := rehearsal{Problem: p.WithBudget(problem.ForSteps(steps)), spec: s, rateScale: 1, goal: math.Inf(-1)}
		r.watch = train.Watch{Looks: surfaceLooks, TrainLoss: true}
		if len(p.Minima) > 0 && math.IsNaN(p.Floor) {
			if goal := p.At(ctx, p.Minima[0][:p.Parameters]).Score(p.Train).Loss; goal < p.Start.TrainLoss {
				r.goal = goal
			}
		}
		return r
	}

	all, batch := p.TrainRows, min(s.Batch, p.TrainRows)
	epochs, effort := p.UsualEpochs, affordableRows(p, s.Optimizer, batch)
	rows, rehearsed := p.Train.Rows, batch
	if all*epochs > effort {
		longest, leastSample := longestRows(ctx, p)
		// A rate depends on the number of steps more than on their size, so a large batch is cut first.
		steps := min(leastSteps, epochs*train.StepsIn(all, batch))
		rehearsed = min(batch, max(effort/steps, leastSample))
		effort = max(effort, steps*rehearsed)
		if batch == all {
			rows = sampleWith(p, rehearsed, longest)
		} else {
			rows = sampleWith(p, effort, longest)
		}
		epochs = min(epochs, effort/len(rows))
	}

	r := rehearsal{spec: s, watch: train.Watch{Looks: rehearsalLooks}}
	r.Problem = p.On(rows, problem.Subset{Rows: everyFew(rows, judgeRows)}).WithBudget(problem.ForEpochs(float64(epochs)))
	r.spec.Batch = rehearsed
	// A short trial flatters a high rate, whose noise the longer race must end on.
	const mostShortfall = 25
	shortfall := float64(p.UsualEpochs*train.StepsIn(all, batch)) / float64(epochs*train.StepsIn(len(rows), rehearsed))
	r.cutDown = all*p.UsualEpochs > len(rows)*epochs
	r.rateScale = 1 / math.Sqrt(min(max(1, shortfall), mostShortfall))
	if p.SumsRows() { // the gradient shrinks with the batch
		share := float64(rehearsed) / float64(batch)
		r.spec = r.spec.With(optim.L2, s.L2()*share)
		if !s.Optimizer.Adaptive {
			r.rateScale *= share
		}
	}
	return r
}

// affordableRows is how many rows one trial may train on, counting each epoch anew.
func affordableRows(p *problem.Problem, o *optim.Optimizer, batch int) int {
	const (
		least, usual, most = 1 << 12, 1 << 17, 1 << 19
		// A trial gets more rows than usual within cheapWork multiplications, and fewer to stay within mostWork.
		cheapWork, mostWork = 1 << 24, 1 << 30
		stepOverhead        = 50
	)
	parameters := float64(p.Parameters)
	work := parameters*p.Backend.Density() + (parameters*max(1, o.StepWork)+stepOverhead)/float64(batch)
	return int(max(least, min(usual, mostWork/work), min(most, cheapWork/work)))
}

// longestRows finds the rows of largest norm. They are what throws a lane off, and
// a sample would miss them. In a batch of under leastSample rows, the longest would
// curve the loss more than all the others do together.
func longestRows(ctx context.Context, p *problem.Problem) (longest []int32, leastSample int) {
	const count, rowsBetweenYields = 8, 1024
	var norms []float64 // of longest, in falling order
	total := 0.0
	for i, row := range p.Train.Rows {
		norm := p.Backend.SquaredNorm(row)
		total += norm
		if len(norms) < count || norm > norms[count-1] {
			at := 0
			for at < len(norms) && norms[at] >= norm {
				at++
			}
			norms = slices.Insert(norms, at, norm)[:min(count, len(norms)+1)]
			longest = slices.Insert(longest, at, row)[:len(norms)]
		}
		if i%rowsBetweenYields == 0 {
			runtime.Gosched()
			if ctx.Err() != nil {
				break
			}
		}
	}
	// The curvature is at least the mean square of an input, and the bias's input is 1.
	curvature := max(1, total/float64(p.TrainRows)/float64(len(p.Features)+1))
	return longest, int(math.Min(norms[0]/curvature, float64(p.TrainRows)))
}

// sampleWith returns n of the training rows in stored order, with the given ones among them.
func sampleWith(p *problem.Problem, n int, with []int32) []int32 {
	if n >= p.TrainRows {
		return p.Train.Rows
	}
	rows := slices.DeleteFunc(p.Sample(n), func(row int32) bool { return slices.Contains(with, row) })
	rows = slices.Concat(with, rows)[:n]
	slices.Sort(rows)
	return rows
}

// everyFew returns at most n of the rows, evenly spread.
func everyFew(rows []int32, n int) []int32 {
	picked := make([]int32, min(n, len(rows)))
	for i := range picked {
		picked[i] = rows[i*len(rows)/len(picked)]
	}
	return picked
}

// path is a trial's loss at each look, and last over all the rehearsal's rows.
// It is nil if the trial diverged.
func (r rehearsal) path(result train.TrialResult) (losses []float64) {
	if result.Diverged {
		return nil
	}
	end := result.End()
	for _, look := range result.Looks {
		if r.IsSurface() {
			losses = append(losses, max(look.TrainLoss, 2*r.goal-look.TrainLoss))
		} else { // the judges are easier or harder than the rest by about the same all the way
			losses = append(losses, max(look.TestLoss+end.TrainLoss-end.TestLoss, min(look.TestLoss, end.TrainLoss)))
		}
	}
	return losses
}
