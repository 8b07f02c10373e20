package dataset

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"descent/engine/dataset/table"
)

// encoding is a transform along with what its fitting learnt of the training rows.
type encoding struct {
	*Transform
	scale   Scale
	rows    int
	used    []int // for each of Inputs, its index among the file's inputs
	nonZero []int // for each feature, the training rows in which its raw value isn't 0
}

// fit decides on the given rows alone which columns to use, and how to fill, encode and scale them.
func (s *Source) fit(ctx context.Context, rows []int32) (*encoding, error) {
	f := s.main
	y, summaries, err := s.summarize(ctx, rows)
	if err != nil {
		return nil, err
	}
	e := &encoding{Transform: s.emptyTransform(y), scale: s.options.scale(), rows: len(rows)}
	// The columns that the target might be a sum of. Only complete rows can show that.
	const rowsPerGap = 10
	var numbers []int
	for i, in := range f.inputs {
		name, column, before := f.Name(in.index), summaries[in.index], len(e.Inputs)
		leaks := false
		switch {
		case column.missing == len(rows):
			s.notes.leaveOut(name, "empty")
		case in.Kind == table.Text:
			s.fitText(e, in, rows)
			leaks = s.task == Classification && s.tellsClass(in, rows)
		case !column.isFinite():
			return nil, f.Errorf("%s has numbers too large or small to work with; --drop it", brief(name))
		case in.Kind == table.Number && len(f.inputs) > 1 && !s.kept[in.index] && f.isIdentifier(in.index, rows):
			s.notes.leaveOut(name, "identifier")
		default:
			s.fitNumber(e, in, column)
			leaks = math.Abs(column.correlation) > leakCorrelation
			if column.missing <= len(rows)/rowsPerGap {
				numbers = append(numbers, in.index)
			}
		}
		if len(e.Inputs) > before {
			e.used = append(e.used, i)
			if leaks && f.mayLeak(rows) {
				s.notes.leaks = append(s.notes.leaks, Printable(name))
			}
		}
		if len(e.Features) > table.MaxColumns+1 {
			return nil, f.Errorf("the categories make more than the limit of %s; --drop %s", countOf(table.MaxColumns, "feature"), brief(name))
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if len(e.Features) == 0 {
		return nil, f.Errorf("no features beside the target, %s%s", brief(s.target), s.notes.leftOutClause())
	}
	if s.task == Regression && f.mayLeak(rows) && len(s.notes.leaks) == 0 {
		for _, j := range f.termsOfTarget(numbers, rows) {
			s.notes.terms = append(s.notes.terms, Printable(f.Name(j)))
		}
	}
	return e, nil
}

// summarize describes the target and every column of the main file over some rows.
func (s *Source) summarize(ctx context.Context, rows []int32) (y summary, columns []summary, err error) {
	f, only := s.main, []int32{0}
	readTarget := func(row int) ([]int32, []float64) { return only, f.y[row : row+1] }
	targets, err := summarize(ctx, func() rowReader { return readTarget }, 1, rows, func(int32) float64 { return 0 })
	if err != nil {
		return y, nil, err
	}
	y = targets[0]
	if !y.isFinite() {
		return y, nil, f.labels.Errorf("the target, %s, has numbers too large or small to work with", brief(s.target))
	}
	standardTarget := func(row int32) float64 { return (f.y[row] - y.mean) / y.sd }
	columns, err = summarize(ctx, func() rowReader { return f.Cursor().Row }, f.Width, rows, standardTarget)
	return y, columns, err
}

// emptyTransform has the target, but no inputs yet.
func (s *Source) emptyTransform(y summary) *Transform {
	f := s.main
	t := &Transform{Width: f.Width, TargetAt: -1, Precedent: f.Precedent(), Target: Column{Name: Printable(s.target), Scale: 1}}
	t.Inputs, t.Features = make([]Input, 0, len(f.inputs)), make([]Column, 0, len(f.inputs))
	if f.labels == f.Table {
		t.TargetAt = f.labelColumn
	}
	if s.task == Regression && s.options.scale() != ScaleNone {
		t.Target.Mean, t.Target.Scale = y.mean, cmp.Or(y.sd, 1)
	}
	for _, class := range s.classes {
		t.Classes = append(t.Classes, Printable(class))
	}
	return t
}

func (f *file) describeInput(in input) Input {
	described := Input{Position: in.index, Reading: in.Reading}
	if f.Names != nil {
		described.Name = Printable(f.Names[in.index])
	}
	return described
}

func (e *encoding) addFeature(name string, column summary) {
	e.Features = append(e.Features, e.scale.column(name, column))
	e.nonZero = append(e.nonZero, column.stored())
}

func (s *Source) fitNumber(e *encoding, in input, column summary) {
	name, fitted := s.main.Name(in.index), s.main.describeInput(in)
	fitted.Fill = column.mean
	e.Inputs = append(e.Inputs, fitted)
	e.addFeature(name, column)
	if in.Kind == table.Date {
		s.notes.dates = append(s.notes.dates, Printable(name))
	}
	if column.missing > 0 {
		s.notes.filled = append(s.notes.filled, Printable(name))
	}
}

// fitText gives each category a feature, unless most rows have their own.
func (s *Source) fitText(e *encoding, in input, rows []int32) {
	name, counts := s.main.Name(in.index), s.main.countCategories(in, rows)
	missing := counts[missingCategory]
	delete(counts, missingCategory)
	if !s.kept[in.index] && isFreeText(len(counts), len(rows)-missing) {
		s.notes.leaveOut(name, "names or free text")
		return
	}
	categories := slices.Collect(maps.Keys(counts))
	sortLabels(categories)

	fitted, size := s.main.describeInput(in), countOf(len(categories), "")
	switch {
	case s.options.Version1:
		commonest := slices.MaxFunc(categories, func(a, b string) int { return counts[a] - counts[b] })
		fitted.FillCategory = Printable(commonest)
		counts[commonest] += missing
		if missing > 0 {
			s.notes.filled = append(s.notes.filled, Printable(name))
		}
	case missing > 0:
		categories, counts[missingCategory] = append(categories, missingCategory), missing
		size += " + missing"
	}
	for _, category := range categories {
		fitted.Categories = append(fitted.Categories, Printable(category))
		e.addFeature(name+"="+cmp.Or(category, "(missing)"), indicator(counts[category], len(rows)))
	}
	e.Inputs = append(e.Inputs, fitted)
	s.notes.encoded = append(s.notes.encoded, Printable(name)+" ("+size+")")
}

func isFreeText(categories, cells int) bool {
	const fewIfMostDiffer, fewIfAllDiffer = 10, 4 // so few may be categories all the same
	return categories > fewIfMostDiffer && 2*categories > cells || categories > fewIfAllDiffer && categories == cells
}

// missingCategory is no cell's text, as an empty cell is always missing.
const missingCategory = ""

// wordIndex is the index of a text cell's word. A missing cell comes after them all.
func wordIndex(column *table.Column, cell float64) int {
	if math.IsNaN(cell) {
		return len(column.Words)
	}
	return int(cell)
}

// countCategories counts the cells of a text column in some rows.
func (f *file) countCategories(in input, rows []int32) map[string]int {
	values, byWord := f.Values(in.index), make([]int, len(in.Words)+1)
	for _, row := range rows {
		byWord[wordIndex(in.Column, values[row])]++
	}
	counts := map[string]int{}
	for i, word := range append(slices.Clip(in.Words), missingCategory) {
		if byWord[i] > 0 {
			counts[word] += byWord[i]
		}
	}
	return counts
}

// isIdentifier reports whether a column of whole numbers is named as an
// identifier and seldom repeats, or is first or unnamed and counts the rows.
func (f *file) isIdentifier(j int, rows []int32) bool {
	const fewestRows, distinctShare = 20, 0.9
	named := f.Names != nil && identifierName.MatchString(f.Names[j])
	mayCount := len(rows) >= fewestRows && (j == 0 || f.Names != nil && f.Names[j] == "")
	if f.Format != table.Tabular || !named && !mayCount {
		return false
	}
	all, values := f.Values(j), make([]float64, len(rows))
	for i, row := range rows {
		values[i] = all[row]
		if values[i] != math.Trunc(values[i]) {
			return false
		}
	}
	if named {
		slices.Sort(values)
		return float64(len(slices.Compact(values)))/float64(len(rows)) >= distinctShare
	}
	// Deleted rows may have left a few gaps.
	const mostStretch, highestStart = 1.1, 2
	for i, v := range values {
		if row := float64(rows[i]); v < row || v > mostStretch*row+highestStart || i > 0 && v <= values[i-1] {
			return false
		}
	}
	return true
}
