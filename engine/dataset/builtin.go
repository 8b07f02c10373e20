package dataset

import (
	"math"
	"math/rand/v2"

	"descent/engine/kernel"
)

// noise is a fixed stream of random numbers. It uses the generator's bits
// directly, as saved races need the same data in every Go release.
type noise struct{ *rand.PCG }

func (n noise) uniform() float64 { return float64(n.Uint64()>>11) / (1 << 53) }

func (n noise) normal() float64 {
	return math.Sqrt(-2*math.Log(1-n.uniform())) * math.Cos(2*math.Pi*n.uniform())
}

// generate makes a set from rows that hold the features and then the target.
func generate[T kernel.Float](rows, features int, row func(i int) []float64) Set[T] {
	set := Set[T]{Dense: kernel.NewMatrix[T](rows, features+1), Y: make([]T, rows)}
	for i := range rows {
		x := set.Dense.Row(i)
		for j, value := range row(i) {
			x[j] = T(value)
		}
		set.Y[i], x[features] = x[features], 1
	}
	return set
}

func unscaled(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Scale: 1}
	}
	return columns
}

func curve[T kernel.Float](rows int, point func(i int) []float64) *Data[T] {
	return &Data[T]{
		Info:  Info{Task: Regression, Features: unscaled("x"), Target: unscaled("y")[0]}.withTransform(),
		Train: generate[T](rows, 1, point),
	}
}

// TwoPoints is the smallest data on which batches differ.
func TwoPoints[T kernel.Float]() *Data[T] {
	return curve[T](2, func(i int) []float64 { return [][]float64{{0.5, 0.2}, {2.5, 0.9}}[i] })
}

// NoisySigmoid is y = σ(1.8x − 2.3) plus noise, for x in −1…4.
func NoisySigmoid[T kernel.Float](rows int) *Data[T] {
	n := noise{rand.NewPCG(3, 0)}
	return curve[T](rows, func(int) []float64 {
		x := 5*n.uniform() - 1
		return []float64{x, min(1, max(0, 1/(1+math.Exp(2.3-1.8*x))+0.12*n.normal()))}
	})
}

// Spiral is two classes that wind round each other.
func Spiral[T kernel.Float]() *Data[T] {
	n := noise{rand.NewPCG(1, 0)}
	point := func(i int) []float64 {
		class, radius := float64(i%2), 0.15+1.85*math.Sqrt(n.uniform())
		y, x := math.Sincos(math.Pi * (1.25*radius + class))
		return []float64{radius*x + 0.08*n.normal(), radius*y + 0.08*n.normal(), class}
	}
	info := Info{Task: Classification, Features: unscaled("x1", "x2"), Target: unscaled("arm")[0], Classes: []string{"0", "1"}}
	return &Data[T]{
		Info:  info.withTransform(),
		Train: generate[T](256, 2, point),
		Test:  generate[T](64, 2, point),
	}
}
