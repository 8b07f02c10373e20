package analyze

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"descent/engine/problem"
)

// gaugeRows bounds the rows behind a picture.
const gaugeRows = 1024

// A Gauge evaluates the model anywhere, for pictures. It serves one goroutine.
type Gauge struct {
	problem *problem.Problem
	model   problem.Evaluator
	sample  problem.Subset
}

// NewGauge returns a gauge at the start values.
func NewGauge(p *problem.Problem) *Gauge {
	return &Gauge{problem: p, model: p.At(context.Background(), p.Origin), sample: problem.Subset{Rows: p.Sample(gaugeRows)}}
}

// Rows is the number of training rows that the gauge looks at.
func (g *Gauge) Rows() int { return len(g.sample.Rows) }

// Set moves the gauge to the given parameters.
func (g *Gauge) Set(params []float64) { g.model.Set(params) }

// Loss is the mean over the gauge's rows.
func (g *Gauge) Loss() float64 { return g.model.Score(g.sample).Loss }

// Row returns the inputs and target of one of the gauge's rows, in the user's
// units. It is for models with one or two inputs.
func (g *Gauge) Row(i int) (features []float64, target float64) {
	p, row := g.problem, g.sample.Rows[i]
	features = p.Backend.Features(row)
	for j, x := range features {
		features[j] = p.Features[j].Original(x)
	}
	return features, g.original(p.Backend.Target(row))
}

// Predict returns the model's value or class for inputs in the user's units.
func (g *Gauge) Predict(features ...float64) float64 {
	stored := make([]float64, len(features))
	for j, column := range g.problem.Features {
		if column.Scale != 0 {
			stored[j] = (features[j] - column.Mean) / column.Scale
		}
	}
	return g.original(g.model.Predict(stored))
}

func (g *Gauge) original(target float64) float64 {
	if g.problem.Classifies() {
		return target
	}
	return g.problem.Target.Original(target)
}

// GradientNoise is how far a batch's gradient is from the true one at the start
// values, as a share of its length: the root mean square over a few epochs.
func GradientNoise(p *problem.Problem, batch int) float64 {
	const epochs = 8
	model := p.At(context.Background(), p.Origin)
	truth, order := model.Gradient(p.Train.Rows), make([]int32, p.EpochRows())
	batch = min(batch, len(order))
	var squares, count float64
	for epoch := range uint64(epochs) {
		p.Shuffle(order, epoch)
		for rows := order; len(rows) >= batch; rows = rows[batch:] {
			miss := floats.Distance(model.Gradient(rows[:batch]), truth, 2)
			squares += miss * miss
			count++
		}
	}
	return math.Sqrt(squares/count) / floats.Norm(truth, 2)
}
