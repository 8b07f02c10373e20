package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/tensor"
)

// twinSets returns the same rows twice: dense, and as sparse rows plus a shift.
func twinSets(rows, features, classes int) (dense, sparse *dataset.Set[float64]) {
	rng := rand.New(rand.NewPCG(1, 2))
	dense = &dataset.Set[float64]{Dense: kernel.NewMatrix[float64](rows, features+1)}
	sparse = &dataset.Set[float64]{Shift: kernel.Alloc[float64](dense.Dense.Stride)}
	for j := range features {
		sparse.Shift[j] = rng.NormFloat64()
	}
	s := &sparse.Sparse
	s.Start = []int{0}
	for i := range rows {
		row := dense.Dense.Row(i)
		copy(row, sparse.Shift)
		for j := range features + 1 {
			value := rng.NormFloat64()
			if j == features {
				value = 1
			} else if rng.IntN(3) > 0 {
				continue
			}
			row[j] += value
			s.Column, s.Value = append(s.Column, int32(j)), append(s.Value, value)
		}
		s.Start, dense.Y = append(s.Start, len(s.Value)), append(dense.Y, float64(rng.IntN(classes)))
	}
	sparse.Y = dense.Y
	return dense, sparse
}

func spread(m Model[float64], values []float64) []float64 {
	theta := kernel.Alloc[float64](m.Size())
	for i, place := range placesOf(m.Layout()) {
		theta[place] = values[i]
	}
	return theta
}

// checkGradient compares m's gradient on batch with the finite differences of
// its loss on reference.
func checkGradient(t *testing.T, m Model[float64], batch, reference *Batch[float64]) {
	w, start := m.NewWorker(), m.Random(rand.NewPCG(3, 4))
	loss := func(values []float64) float64 { return w.Score(spread(m, values), reference).Loss }
	want := spread(m, fd.Gradient(nil, loss, start, &fd.Settings{Formula: fd.Central, Step: 1e-6}))
	got := slices.Repeat([]float64{math.NaN()}, m.Size())
	w.Gradient(&kernel.Target[float64]{Data: got, Scale: 1}, spread(m, start), batch)
	if !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("gradient\n%v, want\n%v", got, want)
	}

	block, theta := batch.Part(0, w.Block()), spread(m, start)
	w.Gradient(&kernel.Target[float64]{Data: want, Scale: -0.1}, theta, block)
	floats.AddScaled(want, 0.75, theta)
	w.Gradient(&kernel.Target[float64]{Data: theta, Write: kernel.Write{Keep: true, Growth: -0.25}, Scale: -0.1}, theta, block)
	if !floats.EqualApprox(theta, want, 1e-12) {
		t.Error("a step in place differs from one made through a buffer")
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, head := range []Head{Squared, Sigmoid, Logistic, Softmax} {
		for _, hidden := range [][]int{nil, {5}, {8, 3}} {
			for _, activation := range []Activation{ReLU, Tanh} {
				shape := Shape{Features: 11, Hidden: hidden, Activation: activation, Head: head, Classes: 2}
				if head == Softmax {
					shape.Classes = 7
				}
				dense, sparse := twinSets(150, shape.Features, shape.Classes)
				m, rows := NewNetwork[float64](shape), kernel.Sequence(150)[3:]
				t.Run(fmt.Sprint(shape), func(t *testing.T) {
					checkGradient(t, m, All(dense, rows), All(dense, rows))
					checkGradient(t, m, All(dense, rows[:1]), All(dense, rows[:1]))
					checkGradient(t, m, All(sparse, rows), All(dense, rows))
				})
			}
		}
	}
	product := Function{Parameters: 3, Loss: func(theta, gradient []float64) float64 {
		x, y, z := theta[0], theta[1], theta[2]
		gradient[0], gradient[1], gradient[2] = y*z, x*z, x*y
		return x * y * z
	}}
	one := All[float64](nil, onlyRow)
	checkGradient(t, NewFunction[float64](product), one, one)
}

func TestLossesComeFromLogits(t *testing.T) {
	for _, c := range []struct {
		head   Head
		biases []float32
		want   float64
	}{
		{Logistic, []float32{800}, 800},
		{Logistic, []float32{-800}, 0},
		{Softmax, []float32{0, 800, 0}, 800},
		{Softmax, []float32{1e8, 1e8, 0}, math.Ln2},
	} {
		set := &dataset.Set[float32]{Dense: kernel.NewMatrix[float32](1, 1), Y: []float32{0}}
		set.Dense.Data[0] = 1
		m := NewNetwork[float32](Shape{Head: c.head, Classes: len(c.biases)})
		theta := kernel.Alloc[float32](m.Size())
		for i, place := range placesOf(m.Layout()) {
			theta[place] = c.biases[i]
		}
		if got := m.NewWorker().Score(theta, All(set, onlyRow)).Loss; math.Abs(got-c.want) > 1e-7 {
			t.Errorf("logits %v cost %v, want %v", c.biases, got, c.want)
		}
	}
}

// placesOf is the index in θ of each parameter, in the order of --init.
func placesOf(layout tensor.Layout) (places []int) {
	for _, t := range layout {
		for i := range t.Rows * t.Columns {
			places = append(places, t.At(i/t.Columns, i%t.Columns))
		}
	}
	return places
}
