// Package problem turns what was asked for, a [Spec], into data and a model that
// lanes can race on.
package problem

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/floats"

	"descent/engine/cores"
	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/model"
)

// Setup is all that can be said of a problem without its data at hand.
type Setup struct {
	Given Spec // as it was asked for
	Spec  Spec // with the problem's own choices filled in
	dataset.Info
	TrainRows, TestRows int
	Parameters          int
	Baseline            float64 // the training loss of always guessing the mean or the class shares; 0 for a surface
	Guess               Guess   // on the test rows, or with none on the training rows; zero if it is not known
	PrepareSeconds      float64
	UsualEpochs         int     // the budget unless one is given
	TestDeviation       float64 // the standard deviation of a regression's test targets, in their own units
	footprint           footprint
	tested              *testRows // nil if the data isn't loaded

	// Floor is the lowest that the loss is known to go. It is 0 for data. For a surface it is the
	// loss at the lowest minimum that was found, or NaN if none was or the loss goes lower elsewhere.
	Floor float64

	// Of a surface that is a formula, built in or typed. With one variable, every y is 0.
	Formula string
	Minima  [][2]float64 // that are known and in view, local ones too; the lowest is first
	View    View

	// What lanes get unless they say otherwise.
	MiniBatch int
	L2        float64 // of a step on all the rows
	Rates     Rates
}

// IsSurface reports whether the loss is a function of the parameters alone, with no data.
func (p *Setup) IsSurface() bool { return p.TrainRows == 0 }

// Name is what to call the problem: a built-in's name, a file's without its folder, or a formula.
func (p *Setup) Name() string {
	if text, typed := strings.CutPrefix(p.Spec.Problem, formulaMark); typed {
		return text
	}
	return filepath.Base(p.Given.Problem)
}

// IsFile reports whether the data is the user's, and not built in.
func (p *Setup) IsFile() bool { return p.Spec.File.Path != "" }

// Shape describes the model of a problem that isn't a surface.
func (p *Setup) Shape() model.Shape { return shapeOf(p.Info, p.Spec) }

// prefersSparse reports whether the model has hidden layers, which gain more from skipping zeros.
func (p *Setup) prefersSparse() bool { return len(p.Shape().Hidden) > 0 }

// EpochRows is the number of rows in an epoch. A surface counts as one row.
func (p *Setup) EpochRows() int { return max(1, p.TrainRows) }

// Classifies reports whether errors are shares of wrong classes, not an RMSE.
func (p *Setup) Classifies() bool { return p.Task == dataset.Classification }

// SumsRows reports whether a step adds its rows' gradients, rather than averaging them.
func (p *Setup) SumsRows() bool { return p.Spec.Reduction == "sum" }

// The largest problem that is Small.
const (
	smallRows = 2048
	smallWork = 1 << 17 // rows × parameters
)

// Small reports whether the loss is cheap enough to measure after every step.
func (p *Setup) Small() bool {
	return p.TrainRows <= smallRows && p.TrainRows*p.Parameters <= smallWork
}

// A Problem is data and a model, ready to race on. It is read-only, and any
// number of races may share it.
type Problem struct {
	Setup
	Train, Test Subset
	Origin      []float64     // the start values
	Start       history.Point // and their measurement
	Backend     Backend
	Cores       cores.Pool

	laterStarts []seededStart   // of the seeds after the first, if they are random
	source      *dataset.Source // if it was kept, for Validations
}

// Each use of the seed has a stream of its own. Epoch e's shuffle has stream e.
const (
	initStream = 1<<63 + iota
	sampleStream
)

// begin sets the start values and measures them.
func (p *Problem) begin() error {
	values, _ := initValues(p.Spec.Init) // Spec.Check has seen them
	switch {
	case p.Spec.Init == "zeros":
		values = make([]float64, p.Parameters)
	case values == nil:
		values = p.Backend.random(rand.NewPCG(p.Spec.Seed, initStream))
	case len(values) != p.Parameters && p.Formula != "":
		want := []string{"x alone", "x and y"}[p.Parameters-1]
		return SpecErrorf("--init %s: want a value for %s", p.Spec.Init, want)
	case len(values) != p.Parameters:
		return SpecErrorf("--init has %d values, but the model has %d parameters", len(values), p.Parameters)
	}
	p.Origin = values
	p.measureStart()
	if p.IsSurface() {
		p.View = p.View.including(p.Start.At)
		return p.checkSurfaceStart()
	}
	if !finite(p.Start.TrainLoss) {
		return SpecErrorf("the loss is not finite at the start: use a smaller --init, or let the data be standardised")
	}
	return nil
}

func (p *Problem) checkSurfaceStart() error {
	gradient := p.At(context.Background(), p.Origin).Gradient(p.Train.Rows)
	switch {
	case !finite(p.Start.TrainLoss):
		return SpecErrorf("the loss is not finite at the start (%s): choose another with --init", numbersText(p.Origin))
	case !finite(floats.Norm(gradient, 1)):
		return SpecErrorf("the gradient is not finite at the start (%s): choose another with --init", numbersText(p.Origin))
	}
	return nil
}

func (p *Problem) measureStart() { p.Start = p.At(context.Background(), p.Origin).Measure() }

// Reseeded returns the problem with the start values and shuffles of another
// seed. The rows stay as they are.
func (p *Problem) Reseeded(seed uint64) (*Problem, error) {
	if seed == p.Spec.Seed {
		return p, nil
	}
	q := *p
	q.Spec.Seed = seed
	return &q, q.begin()
}

// WithBudget returns the problem with another budget for its races.
func (p *Problem) WithBudget(b Budget) *Problem {
	q := *p
	q.Given.Budget, q.Spec.Budget = b, b
	return &q
}
