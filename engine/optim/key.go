package optim

import (
	"maps"
	"math"
)

// Values are numbers by key. They are shared freely, so never change one: use With.
type Values map[string]float64

// The keys that every lane has, whatever its optimizer.
const (
	Rate   = "lr"
	L2     = "l2"
	Warmup = "warmup" // steps over which the rate climbs to its full value
	Clip   = "clip"   // the most that a batch's gradient may be long
)

// With returns a copy in which one key has another value.
func (v Values) With(key string, value float64) Values {
	changed := Values{}
	maps.Copy(changed, v)
	changed[key] = value
	return changed
}

// Without returns a copy that lacks a key.
func (v Values) Without(key string) Values {
	changed := maps.Clone(v)
	delete(changed, key)
	return changed
}

// WithDefaults returns the values with o's defaults for the keys that they lack.
func (o *Optimizer) WithDefaults(given Values) Values {
	all := Values{}
	for _, key := range o.Keys {
		all[key.Name] = key.Default
	}
	maps.Copy(all, given)
	return all
}

// A Key is a number that a lane's spec can set.
type Key struct {
	Name    string
	Symbol  string // in the equations
	Default float64
	Range   Range
}

// A Range is the values that a key may have.
type Range int

// The ranges.
const (
	Finite Range = iota
	NonNegative
	Share   // from 0 to below 1
	Divisor // far enough from 0 to divide by, in either precision
	Count   // a whole number from 1 to mostCount
)

const (
	leastDivisor = 1e-30
	mostCount    = 100
)

// Holds reports whether a value is in the range.
func (r Range) Holds(value float64) bool {
	finite := math.Abs(value) <= math.MaxFloat64
	switch r {
	case NonNegative:
		return finite && value >= 0
	case Share:
		return value >= 0 && value < 1
	case Divisor:
		return finite && value >= leastDivisor
	case Count:
		return value >= 1 && value <= mostCount && value == math.Floor(value)
	}
	return finite
}

func (r Range) String() string {
	switch r {
	case NonNegative:
		return "a finite number, 0 or more"
	case Share:
		return "a number from 0 to below 1"
	case Divisor:
		return "a finite number from 1e-30"
	case Count:
		return "a whole number from 1 to 100"
	}
	return "a finite number"
}
