package analyze

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/rule"
	"descent/engine/train"
)

// An Inspection is one update, taken apart.
type Inspection struct {
	Step  int
	Epoch int              // the one that the step is part of, from 1
	Spec  problem.LaneSpec // with the rate and batch size of that step
	Rows  []int32          // of the training set, from 0

	Before, After train.Floats
	Lines         []rule.Worked // of its rule file, if it has one
	LookAhead     []float64     // where the gradients were taken, if not at Before
	Gradient      []float64     // the batch's
	GradientHere  []float64     // the batch's at Before, if it looked ahead
	TrueGradient  []float64     // what batches of this size give on average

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

// An inspector replays a copy of a lane.
type inspector struct {
	*Inspection
	ctx     context.Context
	problem *problem.Problem
	lane    train.Lane
	runner  *train.Runner
	sample  problem.Subset
}

// Inspect replays a lane's last step on a copy, so the race is not disturbed.
// It returns nil at step 0, or if ctx ends first.
func Inspect(ctx context.Context, p *problem.Problem, l train.Lane) *Inspection {
	if l.Now.Step == 0 {
		return nil
	}
	in := inspector{ctx: ctx, problem: p, lane: l, runner: train.NewRunner(ctx, p, l.Spec, train.AtEnd), sample: p.Train}
	if !p.Small() {
		in.sample.Rows = p.Sample(gaugeRows)
	}
	in.Inspection = &Inspection{Step: l.Now.Step, Spec: l.Spec, Sample: len(in.sample.Rows)}
	in.Spec.Batch = l.EditAt(in.Step - 1).Batch
	for _, stage := range []func(){in.traceRecent, in.replayStep, in.explainRule, in.takeGradients} {
		stage()
		if ctx.Err() != nil {
			return nil
		}
	}
	return in.Inspection
}

// traceRecent takes the last steps from the curve, or replays them if some weren't measured.
func (in *inspector) traceRecent() {
	span := min(in.Step, recentSteps)
	in.Recent, in.RecentRows = in.lane.Curve.Since(in.Step-span), in.problem.EpochRows()
	if len(in.Recent) > span {
		return
	}
	span = min(span, max(1, recentRows/min(in.Spec.Batch, in.problem.EpochRows())))
	in.Recent, in.RecentRows = nil, in.Sample
	lane := in.lane
	in.runner.Replay(&lane, in.Step-span)
	for step := in.Step - span; step <= in.Step && in.ctx.Err() == nil; step++ {
		in.Recent = append(in.Recent, history.Point{Step: step, TrainLoss: in.runner.Model().Score(in.sample).Loss})
		if step < in.Step {
			in.runner.StepOnce(&lane)
		}
	}
}

func (in *inspector) replayStep() {
	r, p := in.runner, in.problem
	r.Replay(&in.lane, in.Step-1)
	before := r.Capture()
	in.Epoch, in.Before = before.Rows/p.EpochRows()+1, before.Values.Floats()
	in.LossBefore = r.Model().Score(p.Train).Loss
	rowsBefore := rowLosses(r.Model(), in.sample)

	update := r.StepOnce(&in.lane)
	in.Spec, in.Rows, in.LookAhead = in.Spec.WithRate(update.Rate), update.Rows, update.LookAhead
	in.After = r.Capture().Values.Floats()
	in.LossAfter = r.Model().Score(p.Train).Loss
	for i, loss := range rowLosses(r.Model(), in.sample) {
		if loss < rowsBefore[i] {
			in.Better++
		} else if loss != rowsBefore[i] {
			in.Worse++
		}
	}
}

func rowLosses(model problem.Evaluator, on problem.Subset) []float64 {
	losses := make([]float64, len(on.Rows))
	for i := range losses {
		losses[i] = model.Score(problem.Subset{Rows: on.Rows[i : i+1]}).Loss
	}
	return losses
}

func (in *inspector) takeGradients() {
	model := in.problem.At(in.ctx, in.Before.Theta)
	gradient := func(rows []int32) []float64 {
		g := model.Gradient(rows)
		if in.problem.SumsRows() {
			floats.Scale(float64(len(in.Rows)), g)
		}
		floats.AddScaled(g, in.Spec.L2(), in.Before.Theta)
		return g
	}
	if in.LookAhead != nil {
		in.GradientHere = gradient(in.Rows)
		model.Set(in.LookAhead)
	}
	in.Gradient = gradient(in.Rows)
	in.TrueGradient = in.Gradient
	if len(in.Rows) < in.problem.EpochRows() {
		in.TrueGradient = gradient(in.problem.Train.Rows)
	}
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
