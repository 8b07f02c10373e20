// Package dataset turns built-in data and people's files into rows that a
// model can train on.
package dataset

import "descent/engine/kernel"

// Task says what kind of target a model predicts.
type Task string

// The tasks.
const (
	Regression     Task = "regression"
	Classification Task = "classification"
)

// Data is a prepared problem. It is read-only.
type Data[T kernel.Float] struct {
	Info
	Train, Test Set[T] // Test may have no rows
}

// Set holds rows of inputs, in Dense or in Sparse but not both, and their
// targets. Every row has one more column than there are features: a constant
// 1, whose weight is the bias.
type Set[T kernel.Float] struct {
	Dense  kernel.Matrix[T]
	Sparse kernel.Sparse[T] // columns ascend within a row
	// Shift, unless nil, is added to every sparse row. It centres columns
	// without filling in their zeros, and is laid out like a dense row.
	Shift []T
	Y     []T // the scaled target, or the index of the class
}

// IsSparse reports whether the rows are in Sparse.
func (s *Set[T]) IsSparse() bool { return s.Sparse.Start != nil }

// Info describes prepared data.
type Info struct {
	Task     Task
	Features []Column // the model's inputs
	Target   Column
	Classes  []string // in sorted order; none for regression
	Notes    []string // what was decided for the user, a short line each
	Digest   string   // changes when the bytes of any input file do
	// Transform makes Features of new rows. It is nil for a surface.
	Transform *Transform
	// FileRows is each training row's place among its file's rows of data, from 0. It is nil for built-in data.
	FileRows []int32
}

// Column is one input or target. In the user's units it is Mean + Scale·stored.
type Column struct {
	Name  string  `json:"name"`
	Mean  float64 `json:"mean,omitempty"`
	Scale float64 `json:"scale"` // 0 for a feature that was constant in training, which is always stored as 0
}

// factor takes a difference from the mean to its stored value.
func (c Column) factor() float64 {
	if c.Scale == 0 {
		return 0
	}
	return 1 / c.Scale
}

// Original converts a stored value back to the user's units.
func (c Column) Original(stored float64) float64 { return c.Mean + c.Scale*stored }

// Progress hears what is being done and the share of it that is finished, or a
// negative share if that is unknown. Any goroutine may call it.
type Progress func(stage string, share float64)

func noProgress(string, float64) {}
