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
	counts, rows := countValues(y, maxClasses)
	values := slices.Sorted(maps.Keys(counts))
	k := len(values)
	switch {
	case k <= 1, k == 2 && rows > 2:
		return Classification
	case k > maxClasses, 3*k > 2*rows, slices.ContainsFunc(values, isFraction):
		return Regression
	}
	fromStart := values[0] == 0 || values[0] == 1
	span := values[k-1] - values[0] + 1
	balanced := 4*k*slices.Min(slices.Collect(maps.Values(counts))) >= rows && rows >= 10*k
	if namedAsClasses || k <= 4 || fromStart && (span <= 12 || k <= 100 && span == float64(k) && balanced) {
		return Classification
	}
	return Regression
}

func (s *Source) checkRegression() error {
	counts, rows := countValues(s.main.y, 20)
	if len(counts) == 1 {
		return s.main.labels.Errorf("the target, %s, is the same in every row; choose another with --target", brief(s.target))
	}
	if s.options.Task == "" && len(counts) <= 20 && rows >= 10*len(counts) {
		s.notes.addf("The target has only %d values; --task classification makes them classes.", len(counts))
	}
	return nil
}
