package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/optim"
)

// Setup is all that can be said of a problem without its data at hand.
type Setup struct {
	Given Spec // as it was asked for
	Spec  Spec // with the problem's own choices filled in
	dataset.Info
	TrainRows, TestRows int // no rows at all for a surface
	Parameters          int
	Baseline            float64      // the training loss of always guessing the mean or the class shares; 0 for a surface
	Minima              [][2]float64 // those that are known beforehand
	PrepareSeconds      float64

	// What lanes get unless they say otherwise.
	MiniBatch int
	L2        float64
	Rates     map[string]float64
}

// A Problem is data and a model, ready to race on. It is read-only, and any
// number of races may share it.
type Problem struct {
	Setup
	train, test subset
	origin      *Checkpoint
	start       history.Point
	backend     backend
	cores       cores
}

// A subset is some rows of the training set or of the held-out one.
type subset struct {
	heldOut bool
	rows    []int32
}

// backend hides the precision.
type backend interface {
	newCore(p *Problem, s LaneSpec) core
	random(source *rand.PCG) []float64
	target(row int32) float64
	features(row int32) []float64
	squaredNorm(row int32) float64
}

// Each use of the seed has a stream of its own. Epoch e's shuffle has stream e.
const (
	initStream = 1<<63 + iota
	sampleStream
)

// begin sets the start values and measures them.
func (p *Problem) begin() error {
	values, _ := initValues(p.Spec.Init)
	switch {
	case p.Spec.Init == "zeros":
		values = make([]float64, p.Parameters)
	case values == nil:
		values = p.backend.random(rand.NewPCG(p.Spec.Seed, initStream))
	case len(values) != p.Parameters:
		return specErrorf("--init has %d values, but the model has %d parameters", len(values), p.Parameters)
	}
	p.origin = &Checkpoint{Values: Floats{values}}
	if p.start = p.measureStart(); !finite(p.start.TrainLoss) {
		return specErrorf("the loss is not finite at the start: use a smaller --init, or let the data be standardised")
	}
	return nil
}

func (p *Problem) measureStart() history.Point {
	return p.measure(never, p.coreAt(p.origin.Values.Params()), present, Position{})
}

// measuring is the spec of a core that takes no steps.
var measuring = LaneSpec{Optimizer: &optim.GD}

// coreAt returns a core that holds the given parameters, for measuring them.
func (p *Problem) coreAt(params []float64) core {
	c := p.backend.newCore(p, measuring)
	setParams(c, params)
	return c
}

func setParams(c core, params []float64) { c.restore(&Checkpoint{Values: Floats{params}}) }

func (p *Problem) measure(stop halt, c core, mark int, at Position) history.Point {
	point := history.Point{
		Step: at.Step, Epoch: float64(at.Rows) / float64(len(p.train.rows)), Seconds: at.Seconds,
		TestLoss: math.NaN(), TestError: math.NaN(),
	}
	point.TrainLoss = c.score(stop, mark, p.train).Loss
	if len(p.test.rows) > 0 {
		score := c.score(stop, mark, p.test)
		point.TestLoss, point.TestError = score.Loss, score.Error
		if p.Task == dataset.Regression {
			point.TestError = math.Sqrt(score.Error) * p.Target.Scale
		} else if !finite(score.Loss) {
			point.TestError = math.NaN()
		}
	}
	if p.Parameters == 2 {
		point.At = c.place(mark)
	}
	return point
}

// ceiling is the mean loss past which a lane has diverged.
func (p *Problem) ceiling() float64 { return 1e9 * max(1, p.start.TrainLoss) }

func (p *Problem) blown(loss float64) bool { return !(loss <= p.ceiling()) }

// Small reports whether the loss is cheap enough to measure after every step.
func (p *Setup) Small() bool { return p.TrainRows <= 2048 && p.TrainRows*p.Parameters <= 1<<17 }

// sample returns n of the training rows, or all if there are no more. It is the
// same each time.
func (p *Problem) sample(n int) []int32 {
	rows := make([]int32, len(p.train.rows))
	shuffle(rows, p.train.rows, p.Spec.Seed, sampleStream)
	return slices.Clone(rows[:min(n, len(rows))])
}

// on returns the problem with other rows to train and test on.
func (p *Problem) on(train []int32, test subset) *Problem {
	q := *p
	q.train.rows, q.test, q.TestRows = train, test, len(test.rows)
	if p.TrainRows > 0 {
		q.TrainRows = len(train)
	}
	q.start = q.measureStart()
	return &q
}

// Fifths is the number of ways that Validation can split the training rows.
const Fifths = 5

// Validation returns the problem with one fifth of the training rows, dealt in a
// seeded order and class by class, in place of the test rows.
func (p *Problem) Validation(fifth int) *Problem {
	order := p.sample(p.TrainRows)
	if p.Task == dataset.Classification {
		slices.SortStableFunc(order, func(a, b int32) int { return int(p.backend.target(a) - p.backend.target(b)) })
	}
	var train, held []int32
	for i, row := range order {
		if i%Fifths == fifth {
			held = append(held, row)
		} else {
			train = append(train, row)
		}
	}
	slices.Sort(train)
	slices.Sort(held)
	return p.on(train, subset{rows: held})
}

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

// FoldLosses deals the test rows into at most n folds, and returns the mean loss
// of each at the given parameters.
func (p *Problem) FoldLosses(params []float64, n int) []float64 {
	c, losses := p.coreAt(params), make([]float64, min(n, len(p.test.rows)))
	for fold := range losses {
		on := subset{heldOut: p.test.heldOut}
		for i := fold; i < len(p.test.rows); i += len(losses) {
			on.rows = append(on.rows, p.test.rows[i])
		}
		losses[fold] = c.score(never, present, on).Loss
	}
	return losses
}

// WithoutTest returns the problem with no test rows.
func (p *Problem) WithoutTest() *Problem { return p.on(p.train.rows, subset{}) }

// StartPoint is the measurement of the start values.
func (p *Problem) StartPoint() history.Point { return p.start }
