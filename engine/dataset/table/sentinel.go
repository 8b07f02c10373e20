package table

import (
	"iter"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"sync"
)

// nines matches numbers such as 99, 998 and -999.9.
var nines = regexp.MustCompile(`^-?99+[78]?(\.9+|\.25)?$`)

// looksLikeSentinel reports whether people use a number to stand in for a missing value.
func looksLikeSentinel(v float64) bool {
	const leastFillValue = 1e19 // as in netCDF and raster files
	return v < 0 && v == math.Trunc(v) || nines.MatchString(spellShort(v)) ||
		v == math.MaxInt16 || v == math.MaxUint16 || v == math.MaxInt32 || v >= leastFillValue
}

// byteSentinel is the only number from 0 to 255 that looks like a sentinel.
const byteSentinel = 99

// A sentinel lies further from the other values than these.
const (
	sentinelGapInRanges = 3
	sentinelLeastGap    = 8   // so that -1 is no sentinel in scaled data
	loneGapInRanges     = 0.5 // enough for negative nines among values that aren't negative
)

// CheckSentinels stops at a number in the given columns that looks like a code
// for a missing value: only the user knows whether it is one. The columns are
// resolved and hold numbers. Once the user has named the missing cells, it does nothing.
func (t *Table) CheckSentinels(columns []int) error {
	if !t.missing.areUsual() || t.Format == LIBSVM || t.Format == IDX {
		return nil
	}
	found := t.extremes()
	for _, j := range columns {
		for _, extreme := range []float64{found.lows[j], found.highs[j]} {
			if isInf(extreme) || !looksLikeSentinel(extreme) {
				continue
			}
			others := spreadWithout(t.cellsOf(j), extreme)
			if others.makesSentinel(extreme) {
				code := spellShort(extreme)
				return t.CellErrorf(slices.Index(t.Values(j), extreme), j,
					"%s lies far from the other values, %.4g to %.4g, and may be a code for a missing one; if so give %s, and if not %s",
					code, others.low, others.high, t.naFlag(code), t.naFlag())
			}
		}
	}
	return nil
}

// spellShort spells a number as it was written, even if it was kept in single precision.
func spellShort(v float64) string {
	if v != math.Trunc(v) && v == float64(float32(v)) {
		return strconv.FormatFloat(v, 'f', -1, 32)
	}
	return FormatNumber(v)
}

// spread describes a column's values apart from one, which was found so many times.
type spread struct {
	low, high           float64
	count, zeros, found int
}

// gap is how far a number lies outside the spread.
func (s spread) gap(v float64) float64 { return max(s.low-v, v-s.high) }

// spreadWithout stops once the other values come too near for apart to be a
// sentinel, which in an ordinary column takes a few rows.
func spreadWithout(values iter.Seq[float64], apart float64) spread {
	s := spread{low: math.Inf(1), high: math.Inf(-1)}
	for v := range values {
		switch {
		case v == apart:
			s.found++
		case !math.IsNaN(v):
			s.low, s.high = min(s.low, v), max(s.high, v)
			s.count++
			if v == 0 {
				s.zeros++
			}
			if s.gap(apart) <= loneGapInRanges*(s.high-s.low) {
				return s
			}
		}
	}
	return s
}

func (s spread) makesSentinel(code float64) bool {
	const fewestOthers = 5
	span, gap := s.high-s.low, s.gap(code)
	switch {
	case s.count < fewestOthers || span == 0:
		return false
	case code < 0 && s.low >= 0 && nines.MatchString(spellShort(code)):
		return gap > loneGapInRanges*span // it needn't be repeated
	case (code > 0 || s.low < 0) && 2*s.zeros > s.count:
		return false // in a column that is mostly zero, every amount is far out
	}
	return s.found > 1 && gap > max(sentinelGapInRanges*span, sentinelLeastGap)
}

// extremes are the least and the greatest value of each column.
type extremes struct{ lows, highs []float64 }

func newExtremes(width int) extremes {
	return extremes{lows: slices.Repeat([]float64{math.Inf(1)}, width), highs: slices.Repeat([]float64{math.Inf(-1)}, width)}
}

// include uses comparisons, which unlike min and max pass over NaN.
func (e *extremes) include(j int, v float64) {
	if v < e.lows[j] {
		e.lows[j] = v
	}
	if v > e.highs[j] {
		e.highs[j] = v
	}
}

// extremes may leave out cells that can't be sentinels. So it finds every extreme
// that is one, and perhaps some numbers that are not extremes after all.
func (t *Table) extremes() extremes {
	parts := make([]extremes, min(runtime.GOMAXPROCS(0), len(t.blocks)))
	var running sync.WaitGroup
	for i := range parts {
		blocks := t.blocks[len(t.blocks)*i/len(parts) : len(t.blocks)*(i+1)/len(parts)]
		running.Go(func() { parts[i] = extremesOf(blocks, t.Width) })
	}
	running.Wait()
	all := parts[0]
	for _, part := range parts[1:] {
		for j := range t.Width {
			all.lows[j], all.highs[j] = min(all.lows[j], part.lows[j]), max(all.highs[j], part.highs[j])
		}
	}
	for _, column := range t.resolved { // whose words read as zero in the blocks
		all.lows[column.index], all.highs[column.index] = math.Inf(1), math.Inf(-1)
		if column.Kind == Number {
			for _, v := range column.values {
				all.include(column.index, v)
			}
		}
	}
	return all
}

func extremesOf(blocks []*block, width int) extremes {
	e, row := newExtremes(width), make([]float64, width)
	for _, b := range blocks {
		if b.element == uint8Element { // such as pixels, which are far quicker to search than to decode
			for at := indexFrom(b.cells, 0, byteSentinel); at < b.rows*width; at = indexFrom(b.cells, at+1, byteSentinel) {
				e.include(at%width, byteSentinel)
			}
			continue
		}
		for i := range b.rows {
			b.decode(row, i*width)
			for j, v := range row {
				e.include(j, v)
			}
		}
	}
	return e
}
