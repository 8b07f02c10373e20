package dataset

import (
	"context"
	"math"
	"slices"

	"descent/engine/dataset/table"
)

// encoding turns a file's inputs into features. It is fitted on training rows only.
type encoding struct {
	rows     int
	target   Column
	features []Column
	scalers  []scaler // one for each feature
	inputs   []fitted // one for each of the file's inputs
}

// scaler standardises a feature as (raw − mean)·factor. A constant's factor is 0.
type scaler struct {
	mean, factor float64
	nonZero      int // training rows in which the raw value isn't 0
}

// fitted says which features an input gives.
type fitted struct {
	feature    int32            // of a number, or of a text's commonest category; or leftOut
	fill       float64          // for a missing number
	categories map[string]int32 // the feature of each; nil for a number
}

const leftOut = -1

func (s *Source) fit(ctx context.Context, rows []int32) (*encoding, error) {
	f := s.main
	only := []int32{0}
	readTarget := func(row int) ([]int32, []float64) { return only, f.y[row : row+1] }
	targets, err := summarize(ctx, func() rowReader { return readTarget }, 1, rows, func(int32) float64 { return 0 })
	if err != nil {
		return nil, err
	}
	y := targets[0]
	if !y.isFinite() {
		return nil, f.labels.Errorf("the target, %s, has numbers too large or small to work with", brief(s.target))
	}
	summaries, err := summarize(ctx, func() rowReader { return f.Cursor().Row }, f.Width, rows,
		func(row int32) float64 { return (f.y[row] - y.mean) / y.sd })
	if err != nil {
		return nil, err
	}

	e := &encoding{rows: len(rows), target: Column{Name: Printable(s.target), Scale: 1}}
	if s.task == Regression {
		e.target, _ = s.scale(s.target, y)
	}
	for _, in := range f.inputs {
		name, column := f.Name(in.index), summaries[in.index]
		result := fitted{feature: leftOut}
		switch {
		case column.missing == len(rows):
			s.notes.leaveOut(name, "empty")
		case in.Kind == table.Text:
			result = s.fitText(e, in, rows)
		case !column.isFinite():
			return nil, f.Errorf("%s has numbers too large or small to work with; --drop it", brief(name))
		case in.Kind == table.Number && len(f.inputs) > 1 && !s.kept[in.index] && f.isIdentifier(in.index, rows):
			s.notes.leaveOut(name, "identifier")
		default:
			result = fitted{feature: s.addFeature(e, name, column), fill: column.mean}
			if in.Kind == table.Date {
				s.notes.dates = append(s.notes.dates, brief(name))
			}
			if math.Abs(column.correlation) > 0.99999 && len(rows) >= 20 && len(f.inputs) > 1 && f.Format != table.LIBSVM {
				s.notes.leaks = append(s.notes.leaks, brief(name))
			}
		}
		if result.feature != leftOut && column.missing > 0 {
			s.notes.filled = append(s.notes.filled, brief(name))
		}
		if e.inputs = append(e.inputs, result); len(e.features) > table.MaxColumns+1 {
			return nil, f.Errorf("the categories make more than the limit of %s; --drop %s", countOf(table.MaxColumns, "feature"), brief(name))
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if len(e.features) == 0 {
		return nil, f.Errorf("no features beside the target, %s%s", brief(s.target), s.notes.leftOutClause())
	}
	return e, nil
}

func (s summary) isFinite() bool { return !math.IsNaN(0 * (s.mean + s.sd + max(s.high-s.low, 0))) }

func (s *Source) scale(name string, column summary) (Column, scaler) {
	c, by := Column{Name: Printable(name), Scale: 1}, scaler{factor: 1, nonZero: column.nonZero + column.missing}
	if !s.options.NoStandardize {
		c.Mean, by.mean, by.factor = column.mean, column.mean, 0
		if column.sd > 0 {
			c.Scale, by.factor = column.sd, 1/column.sd
		}
	}
	return c, by
}

func (s *Source) addFeature(e *encoding, name string, column summary) int32 {
	c, by := s.scale(name, column)
	e.features, e.scalers = append(e.features, c), append(e.scalers, by)
	return int32(len(e.features) - 1)
}

// fitText gives each category a feature, unless most rows have their own.
func (s *Source) fitText(e *encoding, in input, rows []int32) fitted {
	name, values := s.main.Name(in.index), s.main.Values(in.index)
	byWord, present := make([]int, len(in.Words)), 0
	for _, row := range rows {
		if v := values[row]; !math.IsNaN(v) {
			byWord[int(v)]++
			present++
		}
	}
	counts := map[string]int{}
	var categories []string
	for i, n := range byWord {
		if word := in.Words[i]; n > 0 {
			if counts[word] == 0 {
				categories = append(categories, word)
			}
			counts[word] += n
		}
	}
	if k := len(categories); !s.kept[in.index] && (k > 10 && 2*k > present || k > 4 && k == present) {
		s.notes.leaveOut(name, "names or free text")
		return fitted{feature: leftOut}
	}
	sortLabels(categories)
	commonest := slices.MaxFunc(categories, func(a, b string) int { return counts[a] - counts[b] })
	counts[commonest] += len(rows) - present

	result := fitted{categories: map[string]int32{}}
	for _, category := range categories {
		share := float64(counts[category]) / float64(len(rows))
		indicator := summary{mean: share, sd: math.Sqrt(share * (1 - share)), nonZero: counts[category]}
		result.categories[category] = s.addFeature(e, name+"="+category, indicator)
	}
	result.feature = result.categories[commonest]
	s.notes.encoded = append(s.notes.encoded, brief(name)+" ("+countOf(len(categories), "")+")")
	s.notes.lookAlikes(name, categories)
	return result
}

// isIdentifier reports whether a column of whole numbers is named as an
// identifier and seldom repeats, or is first or unnamed and counts the rows.
func (f *file) isIdentifier(j int, rows []int32) bool {
	named := f.Names != nil && identifierName.MatchString(f.Names[j])
	mayCount := len(rows) >= 20 && (j == 0 || f.Names != nil && f.Names[j] == "")
	if f.Format != table.Delimited || !named && !mayCount {
		return false
	}
	all, values := f.Values(j), make([]float64, len(rows))
	for i, row := range rows {
		if values[i] = all[row]; values[i] != math.Trunc(values[i]) {
			return false
		}
	}
	if named {
		slices.Sort(values)
		return 10*len(slices.Compact(values)) >= 9*len(rows)
	}
	// Deleted rows may have left a few gaps.
	for i, v := range values {
		if row := float64(rows[i]); v < row || v > 1.1*row+2 || i > 0 && v <= values[i-1] {
			return false
		}
	}
	return true
}
