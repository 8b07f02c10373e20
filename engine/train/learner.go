package train

import (
	"context"
	"slices"
	"time"

	"descent/engine/kernel"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/tensor"
)

// A learner does one lane's arithmetic. It holds the parameters and the rule's
// state, and is all that knows their precision and layout.
type learner interface {
	restore(from Values)
	capture() Values
	// step makes one update from the first n rows, and returns a rough sum of their losses
	// and the number of rows' gradients or losses that it worked out.
	step(number int, rows []int32, n int, rate float64) (loss float64, worked int)
	// warmCaches does a little work that changes nothing.
	warmCaches()
	// takeHelp returns the time that other cores have spent on steps since the last call.
	takeHelp() time.Duration
	// mark puts a copy of the parameters aside, to be measured off the clock.
	mark(i int)
	markLimit() int
	// at returns the model at a mark, or at the present. It lasts until the next call.
	at(mark int) problem.Evaluator
	// lookedAhead returns where the last step took its gradient, if not at θ.
	lookedAhead() []float64
}

// present is the mark that stands for the current parameters.
const present = -1

const (
	// flushSteps is often enough to catch what decays by 0.9 a step before it is denormal.
	flushSteps = 128
	markBytes  = 32 << 10 // so that the marks stay in the first-level cache
)

func newLearner(ctx context.Context, p *problem.Problem, spec problem.LaneSpec) learner {
	if single, ok := p.Backend.(*problem.Typed[float32]); ok {
		return forSparseRows(newTypedLearner(ctx, p, single, spec), single)
	}
	double := p.Backend.(*problem.Typed[float64])
	return forSparseRows(newTypedLearner(ctx, p, double, spec), double)
}

type typedLearner[T kernel.Float] struct {
	objective[T]
	shown optim.Objective[T] // to the rule: the objective, clipped if the lane asks for that
	spec  problem.LaneSpec
	state optim.State[T]
	rule  optim.Step[T] // nil until the first restore
	meter *problem.Meter[T]
	marks [][]T
}

func newTypedLearner[T kernel.Float](ctx context.Context, p *problem.Problem, b *problem.Typed[T], spec problem.LaneSpec) *typedLearner[T] {
	c := &typedLearner[T]{objective: newObjective(ctx, p, b, spec), spec: spec, meter: b.NewMeter(ctx, p)}
	c.shown = withClip(&c.objective, spec.Keys[optim.Clip])
	c.state = optim.State[T]{Theta: c.theta, Layout: b.Model.Layout()}
	return c
}

// startRule gives the rule the state that it would start with at the present θ.
func (c *typedLearner[T]) startRule() {
	c.state.Vectors, c.state.Arrays = nil, nil
	if c.state.Trials != nil {
		c.rule = optim.StartStacked(c.spec.Optimizer, &c.state)
	} else {
		c.rule = optim.Start(c.spec.Optimizer, &c.state, c.spec.Keys)
	}
}

func (c *typedLearner[T]) restore(from Values) {
	if saved, ok := from.(native[T]); ok {
		c.restoreNative(saved)
		return
	}
	saved := from.Floats()
	clear(c.theta)
	tensor.Scatter(c.state.Layout, c.theta, saved.Theta)
	c.startRule()
	for _, vector := range c.state.Vectors {
		if values := saved.State[vector.Name]; len(values) == len(saved.Theta) {
			tensor.Scatter(c.state.Layout, vector.Values, values)
		}
	}
	for _, array := range c.state.Arrays {
		copy(array.Values, saved.State[array.Name])
	}
}

func (c *typedLearner[T]) restoreNative(saved native[T]) {
	copy(c.theta, saved.Theta)
	if c.rule == nil {
		c.startRule()
	}
	for i, vector := range saved.Vectors {
		copy(c.state.Vectors[i].Values, vector.Values)
	}
	for i, array := range saved.Arrays {
		copy(c.state.Arrays[i].Values, array.Values)
	}
}

func (c *typedLearner[T]) capture() Values {
	s := &c.state
	return native[T]{Theta: slices.Clone(s.Theta), Layout: s.Layout, Vectors: cloneAll(s.Vectors), Arrays: cloneAll(s.Arrays)}
}

func cloneAll[T kernel.Float](all []optim.Buffer[T]) []optim.Buffer[T] {
	clones := slices.Clone(all)
	for i := range clones {
		clones[i].Values = slices.Clone(clones[i].Values)
	}
	return clones
}

func (c *typedLearner[T]) step(number int, rows []int32, n int, rate float64) (loss float64, worked int) {
	c.batch.Rows, c.batch.N, c.state.Step, c.worked = rows, n, number, 0
	c.rule(c.shown, rate)
	if c.all != nil {
		c.worked += c.all.worked
		c.all.worked = 0
	}
	if uint(number)%flushSteps == 0 {
		kernel.Flush(c.theta)
		for _, vector := range c.state.Vectors {
			kernel.Flush(vector.Values)
		}
	}
	return c.loss, c.worked
}

func (c *typedLearner[T]) warmCaches() {
	c.batch.Rows, c.batch.N = c.trainRows, 1
	c.Slope(c.theta)
}

func (c *typedLearner[T]) takeHelp() time.Duration { return c.team.TakeHelp() }

func (c *typedLearner[T]) markLimit() int { return max(1, markBytes/(len(c.theta)*kernel.Size[T]())) }

func (c *typedLearner[T]) mark(i int) {
	if i == len(c.marks) {
		c.marks = append(c.marks, c.state.Scratch())
	}
	copy(c.marks[i], c.theta)
}

func (c *typedLearner[T]) at(mark int) problem.Evaluator {
	c.meter.Theta = c.theta
	if mark != present {
		c.meter.Theta = c.marks[mark]
	}
	return c.meter
}

func (c *typedLearner[T]) lookedAhead() []float64 {
	if c.takenAt == nil || &c.takenAt[0] == &c.theta[0] {
		return nil
	}
	return tensor.Values(c.state.Layout, c.takenAt)
}

// native is Values as a learner holds them, which are quick to copy.
type native[T kernel.Float] optim.State[T]

func (v native[T]) Params() []float64 { return tensor.Values(v.Layout, v.Theta) }

func (v native[T]) Floats() Floats {
	all := Floats{Theta: v.Params(), State: map[string][]float64{}}
	for _, vector := range v.Vectors {
		all.State[vector.Name] = tensor.Values(v.Layout, vector.Values)
	}
	for _, array := range v.Arrays {
		all.State[array.Name] = array.Values
	}
	return all
}

func (v native[T]) Bytes() int {
	bytes := (1 + len(v.Vectors)) * len(v.Theta) * kernel.Size[T]()
	for _, array := range v.Arrays {
		bytes += len(array.Values) * float64Bytes
	}
	return bytes
}
