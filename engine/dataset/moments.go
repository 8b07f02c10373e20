package dataset

import (
	"context"
	"math"
	"slices"
)

// rowReader returns a row's cells by column. Those left out are zero, and NaN is missing.
type rowReader func(row int) (columns []int32, values []float64)

// summary describes a column over the training rows, with its missing cells
// filled by the mean.
type summary struct {
	rows             int
	mean, sd         float64 // sd is 0 for a constant
	low, high        float64
	missing, nonZero int
	correlation      float64 // with the target; meaningless for sparse rows
	mode             float64 // the non-zero value that most such cells have, if one does
	atMode           int
}

// stored counts the cells that aren't zero once filled.
func (s summary) stored() int { return s.nonZero + s.missing }

func (s summary) isFinite() bool { return !math.IsNaN(0 * (s.mean + s.sd + max(s.high-s.low, 0))) }

// extent is what the first pass learns of a column.
type extent struct {
	sum, low, high           float64
	present, nonZero, absent int32
}

// spread is what the second pass learns. Deviations from the first pass's mean
// are in units of the column's range, so their squares stay within float64's.
type spread struct {
	centre, perUnit, mode  float64
	sum, squares, byTarget float64
	atMode                 int
}

// summarize makes two passes over the rows, each in parts that are added up in
// a fixed order. target gives a row's standardised target.
func summarize(ctx context.Context, newReader func() rowReader, width int, rows []int32,
	target func(row int32) float64,
) ([]summary, error) {
	const mostParts, mostSums = 8, 1 << 18 // each part has sums for every column
	parts := min(max(mostSums/width, 1), mostParts)
	extents, spreads := make([][]extent, parts), make([][]spread, parts)
	err := inParts(ctx, len(rows), parts, func(part int) func(int) error {
		read, columns := newReader(), make([]extent, width)
		for j := range columns {
			columns[j].low, columns[j].high = math.Inf(1), math.Inf(-1)
		}
		extents[part] = columns
		return func(i int) error {
			at, values := read(int(rows[i]))
			addExtents(columns, at, values)
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	summaries, zeros, start := make([]summary, width), make([]int, width), make([]spread, width)
	modes := likelyModes(newReader(), width, rows)
	for j := range summaries {
		s := &summaries[j]
		s.rows, s.mode = len(rows), modes[j]
		s.low, s.high, zeros[j] = math.Inf(1), math.Inf(-1), len(rows)
		for _, part := range extents {
			e := part[j]
			s.mean, s.low, s.high = s.mean+e.sum, min(s.low, e.low), max(s.high, e.high)
			s.missing, s.nonZero = s.missing+int(e.absent), s.nonZero+int(e.nonZero)
			zeros[j] -= int(e.present + e.absent)
		}
		if zeros[j] > 0 {
			s.low, s.high = min(s.low, 0), max(s.high, 0)
		}
		s.mean /= float64(max(len(rows)-s.missing, 1))
		// Values that differ only in their last bits, like 0.3 and 0.1+0.2, are one value.
		const lastBits = 0x1p-50
		if s.high-s.low > lastBits*max(-s.low, s.high) {
			start[j] = spread{centre: s.mean, perUnit: 1 / (s.high - s.low), mode: s.mode}
		} else if s.missing < len(rows) {
			s.mean = s.low
		}
	}

	err = inParts(ctx, len(rows), parts, func(part int) func(int) error {
		read, columns := newReader(), slices.Clone(start)
		spreads[part] = columns
		return func(i int) error {
			at, values := read(int(rows[i]))
			addSpreads(columns, at, values, target(rows[i]))
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	for j, total := range start {
		if total.perUnit == 0 {
			continue
		}
		s, zero := &summaries[j], -total.centre*total.perUnit
		total.sum, total.squares = float64(zeros[j])*zero, float64(zeros[j])*zero*zero
		for _, part := range spreads {
			total.sum += part[j].sum
			total.squares += part[j].squares
			total.byTarget += part[j].byTarget
			s.atMode += part[j].atMode
		}
		n, drift := float64(len(rows)), total.sum/float64(len(rows)-s.missing) // the first mean's rounding error
		sd := math.Sqrt((total.squares - drift*total.sum) / n)
		s.mean, s.sd, s.correlation = s.mean+drift/total.perUnit, sd/total.perUnit, total.byTarget/n/sd
	}
	return summaries, nil
}

// likelyModes finds, by Boyer and Moore's vote on a sample of the rows, the value
// that most of each column's non-zero cells have. Any value may come of a column with none.
func likelyModes(read rowReader, width int, rows []int32) []float64 {
	const sampleRows = 200
	modes, leads := slices.Repeat([]float64{math.NaN()}, width), make([]int16, width)
	for _, row := range spreadOver(rows, sampleRows) {
		at, values := read(int(row))
		for k, v := range values {
			switch j := at[k]; {
			case v == 0 || math.IsNaN(v):
			case v == modes[j] || leads[j] == 0:
				modes[j] = v
				leads[j]++
			default:
				leads[j]--
			}
		}
	}
	return modes
}

// spreadOver returns at most n of the rows, evenly spaced.
func spreadOver(rows []int32, n int) []int32 {
	sample := make([]int32, min(n, len(rows)))
	for i := range sample {
		sample[i] = rows[i*len(rows)/len(sample)]
	}
	return sample
}

// oneIf compiles to no branch, which in a loop over cells would be unpredictable.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func addExtents(columns []extent, at []int32, values []float64) {
	for k, v := range values {
		e := &columns[at[k]]
		if math.IsNaN(v) {
			e.absent++
			continue
		}
		e.sum += v
		e.present++
		e.nonZero += int32(oneIf(math.Float64bits(v)<<1 != 0))
		if v < e.low {
			e.low = v
		}
		if v > e.high {
			e.high = v
		}
	}
}

func addSpreads(columns []spread, at []int32, values []float64, target float64) {
	for k, v := range values {
		if s := &columns[at[k]]; !math.IsNaN(v) {
			d := (v - s.centre) * s.perUnit
			s.sum += d
			s.squares += d * d
			s.byTarget += d * target
			s.atMode += oneIf(math.Float64bits(v) == math.Float64bits(s.mode))
		}
	}
}
