package engine

import (
	"math/rand/v2"
	"slices"
	"time"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/model"
	"descent/engine/optim"
)

// A core does one goroutine's arithmetic. It holds a lane's parameters and its
// rule's state, and is all that knows their precision and layout.
type core interface {
	restore(from *Checkpoint)
	capture(at Position) *Checkpoint
	// step makes one update from the first n rows, and returns a rough sum of their losses.
	step(stop halt, number int, rows []int32, n int, rate float64) float64
	// helped returns the time that other cores have spent on gradients since the last call.
	helped() time.Duration
	// mark puts a copy of the parameters aside, to be measured off the clock.
	mark(i int)
	markLimit() int
	// score returns means over the rows, at a mark or at the present.
	score(stop halt, mark int, on subset) model.Score
	place(mark int) [2]float64
	// gradient returns the slope of these rows' loss at the present, reduced as in a step.
	gradient(stop halt, rows []int32) []float64
	// lookedAhead returns where the last step took its gradient, if not at θ.
	lookedAhead() []float64
	predict(features []float64) float64
}

// present is the mark that stands for the current parameters.
const present = -1

type typed[T kernel.Float] struct {
	data   *dataset.Data[T]
	model  model.Model[T]
	places []int32
}

func (b *typed[T]) random(source *rand.PCG) []float64 { return b.model.Random(source) }
func (b *typed[T]) target(row int32) float64          { return float64(b.data.Train.Y[row]) }

// features is for the few columns of a dense set.
func (b *typed[T]) features(row int32) []float64 {
	return gather(b.data.Train.Dense.Row(int(row)), kernel.Sequence(len(b.data.Features)))
}

func (b *typed[T]) squaredNorm(row int32) (sum float64) {
	var values []T
	if set := &b.data.Train; set.IsSparse() {
		_, values = set.Sparse.Row(int(row))
	} else {
		values = set.Dense.Row(int(row))
	}
	for _, x := range values {
		sum += float64(x * x)
	}
	return sum
}

func gather[T kernel.Float](vector []T, places []int32) []float64 {
	values := make([]float64, len(places))
	for i, place := range places {
		values[i] = float64(vector[place])
	}
	return values
}

// packed is Values as a core holds them.
type packed[T kernel.Float] struct {
	vectors [][]T
	places  []int32
}

func (v packed[T]) Params() []float64 { return gather(v.vectors[0], v.places) }
func (v packed[T]) Bytes() int        { return len(v.vectors) * len(v.vectors[0]) * kernel.Size[T]() }

func (v packed[T]) Floats() (all Floats) {
	for _, vector := range v.vectors {
		all = append(all, gather(vector, v.places))
	}
	return all
}

type typedCore[T kernel.Float] struct {
	objective[T]
	rule     optim.Rule[T]
	settings optim.Settings
	state    optim.State[T]
	vectors  [][]T // θ, then the slots
	marks    [][]T
	point    dataset.Set[T] // one row, to predict for
}

func (b *typed[T]) newCore(p *Problem, s LaneSpec) core {
	c := &typedCore[T]{objective: newObjective(p, b, s.L2), rule: optim.RuleOf[T](s.Optimizer), settings: s.Settings}
	c.vectors = [][]T{c.theta}
	for range s.Optimizer.Slots {
		c.vectors = append(c.vectors, c.vector())
	}
	c.state = optim.State[T]{Theta: c.vectors[0], Slots: c.vectors[1:], Scratch: c.vector()}
	return c
}

func (c *typedCore[T]) restore(from *Checkpoint) {
	c.state.Scalars = from.Scalars
	if values, ok := from.Values.(packed[T]); ok {
		for i, vector := range values.vectors {
			copy(c.vectors[i], vector)
		}
		return
	}
	for _, vector := range c.vectors {
		clear(vector)
	}
	for i, values := range from.Values.Floats() {
		for j, place := range c.places {
			c.vectors[i][place] = T(values[j])
		}
	}
}

func (c *typedCore[T]) capture(at Position) *Checkpoint {
	values := packed[T]{places: c.places}
	for _, vector := range c.vectors {
		values.vectors = append(values.vectors, slices.Clone(vector))
	}
	return &Checkpoint{Position: at, Scalars: c.state.Scalars, Values: values}
}

func (c *typedCore[T]) step(stop halt, number int, rows []int32, n int, rate float64) float64 {
	c.stop, c.batch.Rows, c.batch.N, c.state.Step = stop, rows, n, number
	c.rule(&c.state, &c.settings, &c.objective, rate)
	// Often enough that what decays by 0.9 a step is caught before it is denormal.
	if uint(number)%128 == 0 {
		for _, vector := range c.vectors {
			kernel.Flush(vector)
		}
	}
	return c.loss
}

func (c *typedCore[T]) markLimit() int { return max(1, (32<<10)/(c.model.Size()*kernel.Size[T]())) }

func (c *typedCore[T]) mark(i int) {
	if i == len(c.marks) {
		c.marks = append(c.marks, c.vector())
	}
	copy(c.marks[i], c.state.Theta)
}

func (c *typedCore[T]) marked(mark int) []T {
	if mark == present {
		return c.state.Theta
	}
	return c.marks[mark]
}

func (c *typedCore[T]) score(stop halt, mark int, on subset) model.Score {
	c.stop = stop
	return c.meanScore(c.marked(mark), on)
}

func (c *typedCore[T]) place(mark int) [2]float64 {
	theta := c.marked(mark)
	return [2]float64{float64(theta[c.places[0]]), float64(theta[c.places[1]])}
}

func (c *typedCore[T]) gradient(stop halt, rows []int32) []float64 {
	c.stop, c.batch.Rows, c.batch.N = stop, rows, len(rows)
	return gather(c.slope(c.theta), c.places)
}

func (c *typedCore[T]) lookedAhead() []float64 {
	if c.takenAt == nil || &c.takenAt[0] == &c.state.Theta[0] {
		return nil
	}
	return gather(c.takenAt, c.places)
}

func (c *typedCore[T]) predict(features []float64) float64 {
	x := &c.point.Dense
	if x.Data == nil {
		*x = kernel.NewMatrix[T](1, len(features)+1)
	}
	for j, value := range features {
		x.Data[j] = T(value)
	}
	x.Data[len(features)] = 1
	return c.worker(0).Predict(c.state.Theta, &c.point, 0)
}
