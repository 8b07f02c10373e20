package dataset

import (
	"maps"
	"math"
	"regexp"
	"slices"

	"descent/engine/dataset/table"
)

var className = regexp.MustCompile(`(?i)^(labels?|class)$`)

func (s *Source) guessTask(target *table.Column) Task {
	f := s.main
	switch {
	case target.Kind == table.Text, s.hasOneHotLabels():
		return Classification
	case f.labels.Format == table.IDX && !slices.ContainsFunc(f.y, isFraction):
		return Classification
	}
	return inferTask(f.y, className.MatchString(f.labels.Name(f.labelColumn)) && f.Format != table.LIBSVM)
}

func isFraction(v float64) bool { return v != math.Trunc(v) }

// countValues counts each value of y, stopping once there are more than most.
func countValues(y []float64, most int) (counts map[float64]int, total int) {
	counts = map[float64]int{}
	for _, v := range y {
		if !math.IsNaN(v) && len(counts) <= most {
			counts[v]++
			total++
		}
	}
	return counts, total
}

// inferTask takes numbers for classes if they are few, whole and repeated, and
// numbered as classes are. Ratings such as 3…8 are amounts.
func inferTask(y []float64, namedAsClasses bool) Task {
	const (
		leastRowsPerClass = 1.5
		fewClasses        = 4   // may have any numbers
		shortSpan         = 12  // may have gaps, and any shares
		longSpan          = 100 // must be whole and balanced
	)
	counts, rows := countValues(y, maxClasses)
	values := slices.Sorted(maps.Keys(counts))
	k := len(values)
	switch {
	case k <= 1, k == 2 && rows > 2:
		return Classification
	case k > maxClasses, float64(rows) < leastRowsPerClass*float64(k), slices.ContainsFunc(values, isFraction):
		return Regression
	case namedAsClasses, k <= fewClasses:
		return Classification
	case values[0] != 0 && values[0] != 1:
		return Regression
	}
	span := values[k-1] - values[0] + 1
	if span <= shortSpan || k <= longSpan && span == float64(k) && areBalanced(counts, rows) {
		return Classification
	}
	return Regression
}

// ampleRows for each value show that a target's values are few by nature, and not by chance.
const ampleRows = 10

// areBalanced reports whether even the rarest value has a quarter of an equal share.
func areBalanced(counts map[float64]int, rows int) bool {
	rarest := slices.Min(slices.Collect(maps.Values(counts)))
	return 4*len(counts)*rarest >= rows && rows >= ampleRows*len(counts)
}

func (s *Source) checkRegression() error {
	counts, rows := countValues(s.main.y, manyClasses)
	if len(counts) == 1 {
		return s.main.labels.Errorf("the target, %s, is the same in every row; choose another with --target", brief(s.target))
	}
	if s.options.Task == "" && len(counts) <= manyClasses && rows >= ampleRows*len(counts) {
		s.notes.addf("The target has only %d values; --task classification makes them classes.", len(counts))
	}
	return nil
}
