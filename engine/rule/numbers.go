package rule

import (
	"math"

	"descent/engine/formula"
	"descent/engine/kernel"
)

// mostTrials is how many float32s a line holds.
const mostTrials = 16

// A register holds a number while a rule runs, in float64 whatever the race's precision.
type register[T kernel.Float] struct {
	op      formula.Op
	a, b, c *register[T]
	last    int // the index of its last value: 0 if all trials share one, and so also a mask
	values  [mostTrials]float64

	from   []float64 // of a formula.Name that changes
	total  []T       // of a formula.Sum: the line that the kernel adds to
	powers []powers  // of a fixed number to the power t
	line   []T       // its values as the kernel reads them, if that does
}

func (r *register[T]) at(trial int) float64 { return r.values[trial&r.last&(mostTrials-1)] }

// update works out the registers in turn, at step t.
func update[T kernel.Float](registers []*register[T], t int) {
	for _, r := range registers {
		switch {
		case r.from != nil:
			copy(r.values[:], r.from)
		case r.powers != nil:
			for i := range r.powers {
				r.values[i] = r.powers[i].at(t)
			}
		case r.total != nil:
			r.takeTotal()
		case r.a == nil: // it was set when it was made
		case r.last == 0:
			r.values[0] = r.op.Apply(r.a.values[0], r.b.values[0], r.c.values[0])
		default:
			r.applyToEach()
		}
		r.fillLine()
	}
}

func (r *register[T]) applyToEach() {
	values, a, b := r.values[:r.last+1], &r.a.values, &r.b.values
	maskA, maskB := r.a.last&(mostTrials-1), r.b.last&(mostTrials-1)
	switch r.op {
	case formula.Mul:
		for i := range values {
			values[i] = a[i&maskA] * b[i&maskB]
		}
	case formula.Div:
		for i := range values {
			values[i] = a[i&maskA] / b[i&maskB]
		}
	case formula.Add:
		for i := range values {
			values[i] = a[i&maskA] + b[i&maskB]
		}
	case formula.Sub:
		for i := range values {
			values[i] = a[i&maskA] - b[i&maskB]
		}
	default:
		for i := range values {
			values[i] = r.op.Apply(a[i&maskA], b[i&maskB], r.c.at(i))
		}
	}
}

// takeTotal empties the line: into one number, or in a stack into one for each position.
func (r *register[T]) takeTotal() {
	clear(r.values[:])
	for i, part := range r.total {
		r.values[i&r.last] += float64(part)
	}
	clear(r.total)
}

func (r *register[T]) fillLine() {
	line := r.line
	if r.last == 0 {
		value := T(r.values[0])
		for i := range line {
			line[i] = value
		}
		return
	}
	for i, value := range r.values[:len(line)] {
		line[i] = T(value)
	}
}

// powers gives base^t for one multiplication, where math.Pow would cost as much
// as the rest of a small step. Unlike a running product, it depends on t alone,
// so a lane that steps back or resumes gets the same bits.
type powers struct {
	base  float64
	small [powerRun]float64 // base^0, base^1 …
	from  int               // a multiple of powerRun
	large float64           // base^from
}

const (
	powerRun = 32
	// negligible is near enough to the denormal numbers, which are slow, to count as zero.
	negligible = 1e-290
)

func newPowers(base float64) powers {
	p := powers{base: base, large: 1}
	for i := range p.small {
		p.small[i] = math.Pow(base, float64(i))
	}
	return p
}

func (p *powers) at(t int) float64 {
	if from := t &^ (powerRun - 1); from != p.from {
		p.jump(from)
	}
	return p.large * p.small[t&(powerRun-1)]
}

func (p *powers) jump(from int) {
	p.from, p.large = from, math.Pow(p.base, float64(from))
	if math.Abs(p.large) < negligible {
		p.large = 0
	}
}
