package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// gaugeRows bounds the rows behind a picture.
const gaugeRows = 1024

// A Gauge evaluates the model anywhere, for pictures. It serves one goroutine.
type Gauge struct {
	problem *Problem
	core    core
	sample  subset
}

// Gauge returns a new gauge.
func (p *Problem) Gauge() *Gauge {
	return &Gauge{p, p.coreAt(p.origin.Values.Params()), subset{rows: p.sample(gaugeRows)}}
}

// Rows is the number of training rows that the gauge looks at.
func (g *Gauge) Rows() int { return len(g.sample.rows) }

// Set moves the gauge to the given parameters.
func (g *Gauge) Set(params []float64) { setParams(g.core, params) }

// Loss is the mean over the gauge's rows.
func (g *Gauge) Loss() float64 { return g.core.score(never, present, g.sample).Loss }

// Row returns the inputs and target of one of the gauge's rows, in the user's
// units. It is for models with one or two inputs.
func (g *Gauge) Row(i int) (features []float64, target float64) {
	p, row := g.problem, g.sample.rows[i]
	features = p.backend.features(row)
	for j, x := range features {
		features[j] = p.Features[j].Original(x)
	}
	return features, g.original(p.backend.target(row))
}

// Predict returns the model's value or class for inputs in the user's units.
func (g *Gauge) Predict(features ...float64) float64 {
	stored := make([]float64, len(features))
	for j, column := range g.problem.Features {
		if column.Scale != 0 {
			stored[j] = (features[j] - column.Mean) / column.Scale
		}
	}
	return g.original(g.core.predict(stored))
}

func (g *Gauge) original(target float64) float64 {
	if g.problem.Classifies() {
		return target
	}
	return g.problem.Target.Original(target)
}

// GradientNoise is how far a batch's gradient is from the true one at the start
// values, as a share of its length: the root mean square over a few epochs.
func (p *Problem) GradientNoise(batch int) float64 {
	const epochs = 8
	r := p.newRunner(never, measuring, AtEnd)
	r.load(p.origin)
	batch = min(batch, len(p.train.rows))
	truth := r.trueGradient(batch)
	var squares, count float64
	for epoch := range epochs {
		for rows := r.orderOf(epoch, batch == len(p.train.rows)); len(rows) >= batch; rows = rows[batch:] {
			squares += math.Pow(floats.Distance(r.core.gradient(never, rows[:batch]), truth, 2), 2)
			count++
		}
	}
	return math.Sqrt(squares/count) / floats.Norm(truth, 2)
}
