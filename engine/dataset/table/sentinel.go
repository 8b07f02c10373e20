package table

import (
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

// A sentinel lies further from the other values than both of these.
const (
	sentinelGapInRanges = 3
	sentinelLeastGap    = 8 // so that -1 is no sentinel in scaled data
)

// CheckSentinels stops at a number in the given columns that looks like a code
// for a missing value: only the user knows whether it is one. The columns are
// resolved and hold numbers. Once the user has named the missing cells, it does nothing.
func (t *Table) CheckSentinels(columns []int) error {
	if !t.missing.areUsual() || t.Format == LIBSVM || t.Format == IDX {
		return nil
	}
	lows, highs := t.extremes()
	for _, j := range columns {
		for _, extreme := range []float64{lows[j], highs[j]} {
			if isInf(extreme) || !looksLikeSentinel(extreme) {
				continue
			}
			code, values := spellShort(extreme), t.Values(j)
			if others := spreadWithout(values, extreme); others.makesSentinel(extreme) {
				return t.CellErrorf(slices.Index(values, extreme), j,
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

func spreadWithout(values []float64, apart float64) spread {
	s := spread{low: math.Inf(1), high: math.Inf(-1)}
	for _, v := range values {
		switch {
		case v == apart:
			s.found++
		case !math.IsNaN(v):
			s.low, s.high = min(s.low, v), max(s.high, v)
			s.count++
			if v == 0 {
				s.zeros++
			}
		}
	}
	return s
}

func (s spread) makesSentinel(code float64) bool {
	const fewestOthers = 5
	span, gap := s.high-s.low, max(s.low-code, code-s.high)
	switch {
	case s.count < fewestOthers || span == 0:
		return false
	case code < 0 && s.low >= 0 && nines.MatchString(spellShort(code)):
		return gap > span/2 // as the only negative value, it needn't be far or repeated
	case (code > 0 || s.low < 0) && 2*s.zeros > s.count:
		return false // in a column that is mostly zero, every amount is far out
	}
	return s.found > 1 && gap > max(sentinelGapInRanges*span, sentinelLeastGap)
}

// extremes returns the least and the greatest value of each column.
func (t *Table) extremes() (lows, highs []float64) {
	parts := min(runtime.GOMAXPROCS(0), len(t.blocks))
	partLows, partHighs := make([][]float64, parts), make([][]float64, parts)
	var running sync.WaitGroup
	for part := range parts {
		running.Go(func() {
			partLows[part], partHighs[part] = t.extremesOf(t.Rows*part/parts, t.Rows*(part+1)/parts)
		})
	}
	running.Wait()
	lows, highs = partLows[0], partHighs[0]
	for part := 1; part < parts; part++ {
		for j := range lows {
			lows[j], highs[j] = min(lows[j], partLows[part][j]), max(highs[j], partHighs[part][j])
		}
	}
	return lows, highs
}

func (t *Table) extremesOf(from, to int) (lows, highs []float64) {
	lows = slices.Repeat([]float64{math.Inf(1)}, t.Width)
	highs = slices.Repeat([]float64{math.Inf(-1)}, t.Width)
	cursor := t.Cursor()
	for row := from; row < to; row++ {
		_, values := cursor.Row(row)
		for j, v := range values {
			// Unlike min and max, comparisons pass over NaN.
			if v < lows[j] {
				lows[j] = v
			}
			if v > highs[j] {
				highs[j] = v
			}
		}
	}
	return lows, highs
}
