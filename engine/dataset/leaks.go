package dataset

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"descent/engine/dataset/table"
)

// A leak is a column that gives the target away, and so makes any model look perfect.

const (
	leastLeakRows   = 20      // in fewer, a perfect match may be chance
	leakCorrelation = 0.99999 // leaves room for rounding
)

func (f *file) mayLeak(rows []int32) bool {
	return len(rows) >= leastLeakRows && len(f.inputs) > 1 && f.Format != table.LIBSVM
}

// tellsClass reports whether each category of a text column goes with one class.
func (s *Source) tellsClass(in input, rows []int32) bool {
	const leastRepeats = 5
	f, values := s.main, s.main.Values(in.index)
	classOf, repeats := map[int]float64{}, make([]int, len(s.classes))
	for _, row := range rows {
		word := wordIndex(in.Column, values[row])
		class, seen := classOf[word]
		switch {
		case !seen:
			classOf[word] = f.y[row]
		case class == f.y[row]:
			repeats[int(class)]++
		default:
			return false
		}
	}
	// Rows of the commonest class agree by chance, so only the others are evidence.
	evidence := len(rows) - len(classOf) - slices.Max(repeats)
	return evidence >= leastRepeats
}

// termsOfTarget returns the columns that add up to the target, some of them
// perhaps subtracted, or nil if no two or more do. It fits a sample of the rows
// by least squares, and sees whether the fit survives rounding its weights.
func (f *file) termsOfTarget(columns []int, rows []int32) (terms []int) {
	const mostColumns, sampleRows, spareRows = 128, 1000, 10
	if len(columns) > mostColumns {
		return nil
	}
	x, y := f.completeRows(columns, spreadOver(rows, sampleRows))
	basis := independent(x)
	if len(basis) < 2 || len(y) < len(basis)+spareRows {
		return nil
	}
	transposed := mat.NewDense(len(basis), len(y), nil)
	for i, k := range basis {
		transposed.SetRow(i, x[k])
	}
	var weights mat.VecDense
	if weights.SolveVec(transposed.T(), mat.NewVecDense(len(y), y)) != nil {
		return nil
	}
	sum := make([]float64, len(y))
	for i, k := range basis {
		if sign := math.Round(weights.AtVec(i)); math.Abs(sign) == 1 {
			floats.AddScaled(sum, sign, x[k])
			terms = append(terms, columns[k])
		}
	}
	unexplained := math.Pow(floats.Distance(sum, y, 2)/floats.Norm(y, 2), 2)
	if len(terms) >= 2 && unexplained < 1-leakCorrelation*leakCorrelation {
		return terms
	}
	return nil
}

// completeRows returns some columns and the target, centred, over the rows that miss none of them.
func (f *file) completeRows(columns []int, rows []int32) (x [][]float64, y []float64) {
	x = make([][]float64, len(columns))
	cursor := f.Cursor()
	for _, row := range rows {
		_, cells := cursor.Row(int(row))
		if slices.ContainsFunc(columns, func(j int) bool { return math.IsNaN(cells[j]) }) {
			continue
		}
		for k, j := range columns {
			x[k] = append(x[k], cells[j])
		}
		y = append(y, f.y[row])
	}
	for _, values := range append(x, y) {
		floats.AddConst(-stat.Mean(values, nil), values)
	}
	return x, y
}

// independent returns the indices of the vectors that aren't combinations of earlier ones.
func independent(vectors [][]float64) (kept []int) {
	const tolerance = 1e-6
	var directions [][]float64
	for k, vector := range vectors {
		rest := slices.Clone(vector)
		for _, direction := range directions {
			floats.AddScaled(rest, -floats.Dot(rest, direction), direction)
		}
		if length := floats.Norm(rest, 2); length > tolerance*floats.Norm(vector, 2) {
			floats.Scale(1/length, rest)
			kept, directions = append(kept, k), append(directions, rest)
		}
	}
	return kept
}
