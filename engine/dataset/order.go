package dataset

import (
	"cmp"
	"math"
	"slices"
	"time"

	"descent/engine/dataset/table"
)

// chooseSplit settles how the main file's rows are split, for testing and for validation.
func (s *Source) chooseSplit() (*splitter, error) {
	f := s.main
	by := &splitter{classes: 1, classOf: func(int32) int { return 0 }}
	if s.task == Classification {
		by.classes, by.classOf = len(s.classes), func(row int32) int { return int(f.y[row]) }
	}
	columns := resolver{file: f, known: map[int]*table.Column{}}
	for _, in := range f.inputs {
		columns.known[in.index] = in.Column
	}
	if s.options.Group != "" {
		if err := s.groupBy(by, columns); err != nil {
			return nil, err
		}
	}
	switch cmp.Or(s.options.Split, SplitAuto) {
	case SplitTime:
		by.timeColumn, by.times = columns.bestDates()
		if by.times == nil {
			by.times = make([]float64, f.Rows)
			for row := range by.times {
				by.times[row] = float64(row)
			}
		}
	case SplitAuto:
		name, days := columns.bestDates()
		if by.groups == nil && isInOrder(days) && cutsNear(days, f.rows, cmp.Or(s.options.holdout(), 1.0/mostFolds)) {
			by.timeColumn, by.times = name, days
		} else if direction(days, 1) != 0 {
			s.notes.onScoresf("To test on the latest rows by %s, give --split time.", brief(name))
		}
	}
	return by, nil
}

// resolver also reads the columns that give no features, each once.
type resolver struct {
	*file
	known map[int]*table.Column
}

func (r resolver) resolve(j int, like *table.Column) (column *table.Column, err error) {
	if r.known[j] == nil {
		r.known[j], err = r.Resolve(j, like)
	}
	return r.known[j], err
}

func (f *file) isTarget(j int) bool { return f.labels == f.Table && j == f.labelColumn }

// groupColumn is the column that --group names, or −1.
func (s *Source) groupColumn() (int, error) {
	switch {
	case s.options.Group == "":
		return -1, nil
	case s.main.Format == table.LIBSVM:
		return 0, usagef("--group: a LIBSVM file has no column of groups")
	}
	return findColumn(s.main.Table, "--group", s.options.Group)
}

// groupBy numbers the groups of --group. A row that names none is a group of its own.
func (s *Source) groupBy(by *splitter, columns resolver) error {
	f := s.main
	j, err := s.groupColumn()
	if err != nil {
		return err
	}
	if f.isTarget(j) {
		return usagef("--group: %s is the target; choose another with --target", f.Name(j))
	}
	if f.HasWords(j) {
		if _, err := columns.resolve(j, asText); err != nil {
			return err
		}
	}
	by.groupColumn, by.groups = j, make([]int32, f.Rows)
	firstRow := map[float64]int32{}
	for row, value := range f.Values(j) {
		group, seen := firstRow[value]
		if !seen {
			group = int32(row)
			firstRow[value] = group
		}
		by.groups[row] = group
	}
	return nil
}

// bestDates returns the first column of dates that the rows are in the order of,
// or else the first of any, even if it gives no feature.
func (r resolver) bestDates() (name string, days []float64) {
	for j := r.First; j < r.Width; j++ {
		if r.isTarget(j) || !r.HasWords(j) {
			continue
		}
		// A column that can't be read is one that the user has dropped.
		column, err := r.resolve(j, nil)
		if err != nil || column.Kind != table.Date {
			continue
		}
		dates := filledForward(r.Values(j))
		if slices.Max(dates) < firstDay {
			continue
		}
		if isInOrder(dates) {
			return r.Name(j), dates
		}
		if days == nil {
			name, days = r.Name(j), dates
		}
	}
	return name, days
}

// firstDay is that of year 1. Times of day with no date fall before it, and say nothing of the rows' order.
var firstDay = float64(time.Time{}.Unix()) / table.SecondsPerDay

// filledForward gives a missing date that of the row above, or at the top the first there is.
func filledForward(days []float64) []float64 {
	filled, last := slices.Clone(days), math.Inf(-1)
	if first := slices.IndexFunc(days, func(day float64) bool { return !math.IsNaN(day) }); first >= 0 {
		last = days[first]
	}
	for row, day := range days {
		if !math.IsNaN(day) {
			last = day
		}
		filled[row] = last
	}
	return filled
}

// isInOrder reports whether dates rise, or fall, all through the file. Looking
// far down as well as at the next row tells that from several series in turn.
func isInOrder(days []float64) bool {
	way := direction(days, 1)
	tenth, third := 1+len(days)/10, 1+len(days)/3
	return way != 0 && direction(days, tenth) == way && direction(days, third) == way
}

// direction is 1 if dates nearly always rise over a number of rows, −1 if they
// nearly always fall, and otherwise 0. A few late entries don't change it.
func direction(days []float64, rows int) int {
	const leastSteps, stepsPerException = 4, 20
	rises, falls := 0, 0
	for row := rows; row < len(days); row++ {
		rises += oneIf(days[row] > days[row-rows])
		falls += oneIf(days[row] < days[row-rows])
	}
	if max(rises, falls) < max(leastSteps, stepsPerException*min(rises, falls)) {
		return 0
	}
	return cmp.Compare(rises, falls)
}

// cutsNear reports whether the latest dates can be held out whole, with between half and twice a share of the rows.
func cutsNear(days []float64, rows []int32, share float64) bool {
	held := float64(len(rows)-lineUp(rows, days).cut(share)) / float64(len(rows))
	return held >= share/2 && held <= 2*share
}
