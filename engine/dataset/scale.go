package dataset

import "math"

const (
	// mostMagnified bounds what a column's unusual values are typically worth once
	// scaled. At 2, an indicator that is set in half the rows is just standardised.
	mostMagnified = 2
	// A column is centred only if one row in this many isn't zero, so that rare columns keep their zeros.
	centredFrom = 10
)

// column returns the scaling of a feature with the given summary.
func (how Scale) column(name string, s summary) Column {
	c := Column{Name: Printable(name), Mean: s.mean, Scale: s.sd}
	switch {
	case how == ScaleNone:
		c.Mean, c.Scale = 0, 1
	case how == ScaleAuto && s.sd > 0:
		c.Scale = max(s.sd, s.unusualSize()/mostMagnified)
		if centredFrom*s.stored() < s.rows {
			c.Mean = 0
		}
	}
	return c
}

// unusualSize is the root mean square distance from a column's usual value to
// the cells that differ from it. The rarer those are, the further the standard
// deviation falls below this size. The usual value is 0 if most cells are, any
// value that nine cells in ten have, or else the mean, which fills missing cells.
func (s summary) unusualSize() float64 {
	present := s.rows - s.missing
	usual, unusual := s.mean, present
	switch {
	case 2*s.nonZero < present:
		usual, unusual = 0, s.nonZero
	case 10*s.atMode >= 9*present:
		usual, unusual = s.mode, present-s.atMode
	}
	// Hypot spares squaring numbers that may be huge.
	distance := math.Hypot(s.sd*math.Sqrt(float64(s.rows)), (s.mean-usual)*math.Sqrt(float64(present)))
	return distance / math.Sqrt(float64(unusual))
}

// indicator is the summary of a feature that is 1 in some of the rows and 0 in the others.
func indicator(ones, rows int) summary {
	share := float64(ones) / float64(rows)
	return summary{rows: rows, mean: share, sd: math.Sqrt(share * (1 - share)), nonZero: ones, mode: 1, atMode: ones}
}
