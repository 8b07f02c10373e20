package optim

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"descent/engine/kernel"
	"descent/engine/tensor"
)

// A bowl is ½Σ(θᵢ − cᵢ)², whose centre moves from step to step as a batch's would.
type bowl[T kernel.Float] struct {
	Objective[T]
	state *State[T]
	width int // values to a parameter
	g     []T
}

const bowlL2, bowlParameters = 0.01, 13

func (b *bowl[T]) L2() float64 { return bowlL2 }

func (b *bowl[T]) Slope(point []T) []T {
	clear(b.g)
	for i := range bowlParameters * b.width {
		b.g[i] = point[i] - T(math.Sin(float64(i/b.width))+0.3*math.Cos(float64(b.state.Step)))
	}
	return b.g
}

func (b *bowl[T]) Gradient(point []T) []T {
	g := b.Slope(point)
	kernel.Mix(g, 1, g, bowlL2, b.state.Theta)
	return g
}

func (b *bowl[T]) Mix(x []T, keep, add float64, point []T) {
	kernel.Mix(x, keep, x, add, b.Gradient(point))
}

func (b *bowl[T]) Losses(point []T) []float64 {
	losses := make([]float64, b.width)
	for i, g := range b.Slope(point) {
		losses[i%b.width] += float64(g*g) / 2
	}
	return losses
}

func (b *bowl[T]) Loss(point []T) float64 { return b.Losses(point)[0] }

func (b *bowl[T]) LossAndSlope(point []T) (float64, []T) { return b.Loss(point), b.Slope(point) }

func newBowl[T kernel.Float](trials []Values) *bowl[T] {
	b := &bowl[T]{width: max(1, len(trials))}
	size := kernel.Pad[T](bowlParameters * b.width)
	b.state, b.g = &State[T]{Theta: kernel.Alloc[T](size), Trials: trials}, kernel.Alloc[T](size)
	if trials == nil {
		b.state.Layout = tensor.Flat(bowlParameters)
	}
	return b
}

// descend takes steps at a falling rate, and returns each trial's parameters.
func (b *bowl[T]) descend(step Step[T], rate float64) [][]float64 {
	const steps = 80
	for b.state.Step = 1; b.state.Step <= steps; b.state.Step++ {
		step(b, rate/float64(1+b.state.Step/10))
	}
	results := make([][]float64, b.width)
	for i, x := range b.state.Theta[:bowlParameters*b.width] {
		results[i%b.width] = append(results[i%b.width], float64(x))
	}
	return results
}

func alone[T kernel.Float](o *Optimizer, keys Values) []float64 {
	b := newBowl[T](nil)
	return b.descend(Start(o, b.state, keys), keys[Rate])[0]
}

// trialsOf varies the rate in every trial, and the optimizer's own keys too if asked.
func trialsOf[T kernel.Float](o *Optimizer, ownKeys bool) (trials []Values) {
	for k := range kernel.Lanes[T]() {
		keys := Values{}
		for _, key := range o.Keys {
			if ownKeys {
				keys[key.Name] = 0.001*float64(k) + key.Default*(1-0.02*float64(k))
			}
		}
		trials = append(trials, keys.With(Rate, 0.01*float64(1+k)))
	}
	return trials
}

func defined() []*Optimizer {
	return slices.DeleteFunc(slices.Clone(All), func(o *Optimizer) bool { return o.File == nil })
}

func atEveryLevel(t *testing.T, single, double func(t *testing.T, o *Optimizer, tolerance float64)) {
	defer kernel.Use(kernel.Current())
	for _, level := range kernel.Levels() {
		kernel.Use(level)
		for _, o := range defined() {
			t.Run(fmt.Sprint(level, "/", o.Name), func(t *testing.T) {
				single(t, o, 1e-4)
				double(t, o, 1e-11)
			})
		}
	}
}

func TestFusedKernelsFollowTheirFiles(t *testing.T) {
	atEveryLevel(t, followsItsFile[float32], followsItsFile[float64])
}

func followsItsFile[T kernel.Float](t *testing.T, o *Optimizer, tolerance float64) {
	copied, err := Parse("copy.rule", o.File.Source)
	if err != nil {
		t.Fatal(err)
	}
	for _, keys := range trialsOf[T](o, true)[:3] {
		if got, want := alone[T](o, keys), alone[T](copied, keys); !floats.EqualApprox(got, want, tolerance) || floats.Norm(got, 2) == 0 {
			t.Errorf("%v: got %v, want %v", keys, got, want)
		}
	}
	// The inspector looks up the file's state in the kernel's.
	b := newBowl[T](nil)
	Start(o, b.state, nil)
	for _, variable := range o.File.State {
		vector := slices.ContainsFunc(b.state.Vectors, func(v Buffer[T]) bool { return v.Name == variable.Name })
		number := slices.ContainsFunc(b.state.Arrays, func(v Buffer[float64]) bool { return v.Name == variable.Name })
		if vector != variable.Vector || number == variable.Vector {
			t.Errorf("the state lacks %+v", variable)
		}
	}
}

func TestStackedTrialsAgreeWithLanesAlone(t *testing.T) {
	atEveryLevel(t, stacksAsAlone[float32], stacksAsAlone[float64])
}

func stacksAsAlone[T kernel.Float](t *testing.T, o *Optimizer, tolerance float64) {
	for _, ownKeys := range []bool{false, true} {
		trials := trialsOf[T](o, ownKeys)
		trials[1] = trials[1].With(Rate, math.NaN())
		b := newBowl[T](trials)
		for k, got := range b.descend(StartStacked(o, b.state), 1) {
			if want := alone[T](o, trials[k]); k != 1 && !floats.EqualApprox(got, want, tolerance) {
				t.Errorf("%v: got %v, want %v", trials[k], got, want)
			}
		}
	}
}

func TestACopyIsProbedLikeItsOriginal(t *testing.T) {
	for _, o := range defined() {
		copied, _ := Parse("copy.rule", o.File.Source)
		if copied.Adaptive != o.Adaptive || o.HighestRate != 0 && copied.HighestRate != o.HighestRate {
			t.Errorf("%s: adaptive %v, with rates up to %v", o.Name, copied.Adaptive, copied.HighestRate)
		}
	}
}

func TestWhichRulesAreLocal(t *testing.T) {
	for _, o := range defined() {
		if want := o == &GD || o == &Adagrad; o.Local != want {
			t.Errorf("%s: Local is %v", o.Name, o.Local)
		}
	}
	for source, want := range map[string]bool{
		"theta = theta - lr/sqrt(t)*sign(g)*abs(theta)": true,
		"theta = theta - lr*g/norm(g)":                  false,
		"theta = theta - lr*g*loss":                     false,
		"theta = theta - lr*(g + 1e-9)":                 false,
		"theta = theta - lr*grad(0)":                    false,
		"theta = theta - lr*g*m\nm = g":                 false,
		"theta = 0.9*theta - lr*g":                      false,
	} {
		if o, err := Parse("my.rule", source); err != nil || o.Local != want {
			t.Errorf("%q: want Local to be %v (%v)", source, want, err)
		}
	}
}

// fixedSlope costs nothing, so that a benchmark times the rule alone.
type fixedSlope[T kernel.Float] struct {
	Objective[T]
	g      []T
	losses []float64
}

func (f *fixedSlope[T]) Gradient([]T) []T     { return f.g }
func (f *fixedSlope[T]) Slope([]T) []T        { return f.g }
func (f *fixedSlope[T]) L2() float64          { return 0 }
func (f *fixedSlope[T]) Losses([]T) []float64 { return f.losses }

func TestALocalRuleStepsOnShorterVectors(t *testing.T) {
	copied, _ := Parse("copy.rule", Adagrad.File.Source)
	for _, o := range []*Optimizer{&Adagrad, copied} {
		s := &State[float64]{Theta: kernel.Alloc[float64](64), Layout: tensor.Flat(3), Step: 1}
		step := Start(o, s, nil)
		s.Theta, s.Vectors[0].Values = slices.Repeat([]float64{1}, 8), slices.Repeat([]float64{9}, 8)
		step(&fixedSlope[float64]{g: slices.Repeat([]float64{4}, 8)}, 0.5)
		if !floats.EqualApprox(s.Theta, slices.Repeat([]float64{0.6}, 8), 1e-9) || s.Vectors[0].Values[7] != 25 {
			t.Errorf("%s: θ is %v and v %v", o.Name, s.Theta, s.Vectors[0].Values)
		}
	}
}

func timeSteps(b *testing.B, s *State[float32], step Step[float32]) {
	f := &fixedSlope[float32]{g: s.Scratch(), losses: make([]float64, kernel.Lanes[float32]())}
	for i := range f.g {
		f.g[i] = float32(1 + i%7)
	}
	for b.Loop() {
		s.Step++
		step(f, 1e-6)
	}
}

// BenchmarkStackedStep times the rule's part of a step of 16 trials on 13 parameters.
func BenchmarkStackedStep(b *testing.B) {
	for _, o := range defined() {
		for _, ownKeys := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/own-keys=%v", o.Name, ownKeys), func(b *testing.B) {
				s := newBowl[float32](trialsOf[float32](o, ownKeys)).state
				timeSteps(b, s, StartStacked(o, s))
			})
		}
	}
}

// BenchmarkAdamsUpdate times the rule's part of a step, at the sizes of mnist-pca and the MNIST MLP.
func BenchmarkAdamsUpdate(b *testing.B) {
	copied, _ := Parse("adam.rule", Adam.File.Source)
	for _, parameters := range []int{3010, 101770} {
		for _, o := range []*Optimizer{&Adam, copied} {
			b.Run(fmt.Sprint(parameters, "/", o.Name), func(b *testing.B) {
				s := &State[float32]{Theta: kernel.Alloc[float32](kernel.Pad[float32](parameters)), Layout: tensor.Flat(parameters)}
				timeSteps(b, s, Start(o, s, nil))
			})
		}
	}
}
