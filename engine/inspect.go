package engine

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"descent/engine/history"
)

// An Inspection is one update, taken apart.
type Inspection struct {
	Step  int
	Epoch int      // the one that the step is part of, from 1
	Spec  LaneSpec // with the rate and batch size of that step
	Rows  []int32  // of the training set, from 0

	Before, After Floats    // the parameters and the rule's slots
	LookAhead     []float64 // where the gradients were taken, if not at Before
	Gradient      []float64 // the batch's
	TrueGradient  []float64 // what batches of this size give on average

	LossBefore, LossAfter float64 // over all training rows

	Sample        int // rows that Better and Worse count among
	Better, Worse int

	Recent     history.Series // the training loss after each of the last steps
	RecentRows int            // that it is taken over
}

const (
	recentSteps = 300
	recentRows  = 1 << 17 // bounds the rows that are replayed for them
)

// Inspect replays a lane's last step on a copy, so the race is not disturbed.
// It returns nil at step 0, or if ctx ends first.
func (p *Problem) Inspect(ctx context.Context, l Lane) *Inspection {
	step := l.Now.Step
	if step == 0 {
		return nil
	}
	r, sample := p.newRunner(ctx.Done(), l.Spec, AtEnd), subset{rows: p.sample(gaugeRows)}
	if p.Small() {
		sample = p.train
	}
	edit, _ := l.editAt(step - 1)
	in := &Inspection{Step: step, Spec: l.Spec, Sample: len(sample.rows), RecentRows: len(p.train.rows)}
	in.Recent = l.Curve.Since(step - recentSteps)
	if len(in.Recent) <= min(step, recentSteps) { // some steps weren't measured
		span := min(step, recentSteps, max(1, recentRows/min(edit.Batch, l.EpochRows)))
		in.Recent, in.RecentRows = r.retrace(l, step-span, sample), in.Sample
	}

	r.replay(&l, step-1)
	in.Epoch, in.Before = r.at.Rows/l.EpochRows+1, r.core.capture(r.at).Values.Floats()
	in.LossBefore = r.core.score(r.stop, present, p.train).Loss
	before := r.rowLosses(sample)
	r.stepOnce(&l)
	in.Spec.Rate, in.Spec.Batch, in.Rows = r.rate, edit.Batch, slices.Clone(r.batch)
	in.After, in.LookAhead = r.core.capture(r.at).Values.Floats(), r.core.lookedAhead()
	in.LossAfter = r.core.score(r.stop, present, p.train).Loss
	for i, loss := range r.rowLosses(sample) {
		if loss < before[i] {
			in.Better++
		} else if loss != before[i] {
			in.Worse++
		}
	}
	if ctx.Err() != nil {
		return nil
	}

	if setParams(r.core, in.Before.Params()); in.LookAhead != nil {
		setParams(r.core, in.LookAhead)
	}
	in.Gradient = r.core.gradient(r.stop, in.Rows)
	if in.TrueGradient = slices.Clone(in.Gradient); len(in.Rows) < l.EpochRows {
		in.TrueGradient = r.trueGradient(len(in.Rows))
	}
	floats.AddScaled(in.Gradient, l.Spec.L2, in.Before.Params())
	floats.AddScaled(in.TrueGradient, l.Spec.L2, in.Before.Params())
	if ctx.Err() != nil {
		return nil
	}
	return in
}

// Angle is between the batch's gradient and the true one, in degrees.
func (in *Inspection) Angle() float64 {
	cosine := floats.Dot(in.Gradient, in.TrueGradient) / floats.Norm(in.Gradient, 2) / floats.Norm(in.TrueGradient, 2)
	return math.Acos(max(-1, min(1, cosine))) * 180 / math.Pi
}

// RelativeError is their difference, as a share of the true one's length.
func (in *Inspection) RelativeError() float64 {
	return floats.Distance(in.Gradient, in.TrueGradient, 2) / floats.Norm(in.TrueGradient, 2)
}

func (r *runner) stepOnce(l *Lane) {
	lim := noLimit
	lim.Step = r.at.Step + 1
	r.burst(l, lim, AtEnd)
}

// retrace measures every step of l since from, on a sample.
func (r *runner) retrace(l Lane, from int, sample subset) (points history.Series) {
	for r.replay(&l, from); !r.stop.closed(); r.stepOnce(&l) {
		points = append(points, history.Point{Step: r.at.Step, TrainLoss: r.core.score(r.stop, present, sample).Loss})
		if r.at.Step == l.Now.Step {
			break
		}
	}
	return points
}

func (r *runner) rowLosses(on subset) []float64 {
	losses := make([]float64, len(on.rows))
	for i := range losses {
		losses[i] = r.core.score(r.stop, present, subset{rows: on.rows[i : i+1]}).Loss
	}
	return losses
}

// trueGradient is the mean slope of all batches of a size, at the core's parameters.
func (r *runner) trueGradient(batch int) []float64 {
	g := r.core.gradient(r.stop, r.train.rows)
	if r.Spec.Reduction == "sum" {
		floats.Scale(float64(batch)/float64(len(r.train.rows)), g)
	}
	return g
}
