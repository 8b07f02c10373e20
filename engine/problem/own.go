package problem

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"descent/engine/cores"
	"descent/engine/dataset/table"
	"descent/engine/kernel"
	"descent/engine/model"
)

// A Function returns the loss at θ, and adds its gradient to the zeros that it is
// given. It must leave θ alone, and lanes may call it from several goroutines at once.
type Function = func(theta, gradient []float64) (loss float64)

// OfFunction returns the problem of minimising a Go function from a start. The
// spec's Problem is only a name, and its Init must be empty.
func OfFunction(f Function, start []float64, spec Spec) (*Problem, error) {
	switch {
	case f == nil || len(start) == 0:
		return nil, SpecErrorf("a function and its start are both needed")
	case spec.Init != "":
		return nil, SpecErrorf("a function has its start, so it takes no Init")
	}
	spec.Problem, spec.Init = cmp.Or(spec.Problem, "function"), numbersText(start)
	if err := cmp.Or(spec.Check(), spec.checkForSurface(spec.Problem)); err != nil {
		return nil, err
	}
	p := &Problem{Setup: Setup{Given: spec, Spec: spec, MiniBatch: FullBatch, Floor: math.NaN()}, Cores: cores.NewPool()}
	l := loader{Problem: p, function: model.Function{Parameters: len(start), Loss: f}}
	l.fillFrom(Spec{Budget: ForEpochs(formulaSteps), Precision: 64})
	if err := l.prepare(context.Background()); err != nil {
		return nil, err
	}
	return p, nil
}

// OfArrays returns the problem of predicting y from the rows of x, in which NaN is a
// missing value. They are copied, and then split and scaled as those of a file would
// be, by the options in spec.File. The spec's Problem is not used.
func OfArrays[T kernel.Float](ctx context.Context, x [][]T, y []T, spec Spec) (*Problem, error) {
	if len(x) == 0 || len(x) != len(y) {
		return nil, SpecErrorf("x has %d rows and y has %d: want the same number, and some", len(x), len(y))
	}
	for i, row := range x {
		if len(row) != len(x[0]) {
			return nil, SpecErrorf("x[%d] has %d values, but x[0] has %d", i, len(row), len(x[0]))
		}
	}
	stream, feed := io.Pipe()
	defer stream.Close()
	go func() { feed.CloseWithError(writeNumPy(feed, x, y)) }()
	spec.Problem, spec.File.Path = "-", ""
	return Load(ctx, spec, stream, nil)
}

// writeNumPy writes one array, whose last column is y.
func writeNumPy[T kernel.Float](to io.Writer, x [][]T, y []T) error {
	w := bufio.NewWriter(to) // it keeps its first error for Flush
	_, _ = w.WriteString(table.NumPyHeader(fmt.Sprint("<f", kernel.Size[T]()), fmt.Sprintf("(%d, %d)", len(x), len(x[0])+1)))
	for i, row := range x {
		_ = binary.Write(w, binary.LittleEndian, row)
		_ = binary.Write(w, binary.LittleEndian, y[i])
	}
	return w.Flush()
}
