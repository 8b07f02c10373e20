package kernel

import "math"

// A stack is many trials of one model in lockstep. Each of its numbers is a
// whole line, with one place for each trial, and trials never mix.

// Lines views a stack's numbers as a matrix whose element (i, j) is the line
// that starts at Data[i·Stride + j·Step].
type Lines[T Float] Weights[T]

// LinesOf views a matrix as lines.
func LinesOf[T Float](m *Matrix[T]) Lines[T] {
	return Lines[T]{Data: m.Data, Stride: m.Stride, Step: Lanes[T]()}
}

// Transposed swaps the rows and the columns.
func (l Lines[T]) Transposed() Lines[T] {
	return Lines[T]{Data: l.Data, Stride: l.Step, Step: l.Stride}
}

func (l Lines[T]) at(i, j int) []T { return l.Data[i*l.Stride+j*l.Step:][:Lanes[T]()] }

// LineProduct writes to c each trial's own product of a, which is m × k, and b,
// which is k × n.
func LineProduct[T Float](c *Matrix[T], keep bool, a, b Lines[T], m, n, k int) {
	write := Write{Keep: keep}
	if level != Plain {
		size := Size[T]()
		lineProduct(variant[T](), first(c.Data), first(a.Data), first(b.Data),
			c.Stride*size, a.Stride*size, a.Step*size, b.Stride*size, b.Step*size, m, n, k, write.keep())
		return
	}
	for i := range m {
		for j := range n {
			out := LinesOf(c).at(i, j)
			Prepare(out, write)
			for along := range k {
				left, right := a.at(i, along), b.at(along, j)
				for trial := range out {
					out[trial] += left[trial] * right[trial]
				}
			}
		}
	}
}

// A StackLoss says how a stack's outputs z become a loss.
type StackLoss int

// The losses.
const (
	StackSquared  StackLoss = iota // ½(z − y)²
	StackLogistic                  // cross-entropy of two classes, from one output
	StackSoftmax                   // cross-entropy
)

// A Tally is each trial's loss over some rows, as Gaps + ln(Product). Gaps alone
// is a rough loss, good for noticing a blow-up. It serves one goroutine.
type Tally[T Float] struct {
	Gaps, Product []T
	Errors        []T // wrong classes, or squared errors

	loss StackLoss
	all  []T
}

// NewTally returns a tally of a loss.
func NewTally[T Float](loss StackLoss) *Tally[T] {
	n := Lanes[T]()
	all := Alloc[T](3 * n)
	return &Tally[T]{Gaps: all[:n], Product: all[n : 2*n], Errors: all[2*n:], loss: loss, all: all}
}

// MostRows is how many rows a tally can take before Product may overflow.
func (*Tally[T]) MostRows(classes int) int {
	const float32Bits = 126
	return int(float32Bits / math.Log2(float64(max(2, classes))))
}

// Slopes turns row r of z, the outputs for the target y[rows[r]], into
// scale·∂loss/∂z. It sets only Gaps.
func (t *Tally[T]) Slopes(z *Matrix[T], y []T, rows []int32, scale float64) {
	t.take(z, y, rows, 0, scale)
}

// Score sets the whole tally, and overwrites z.
func (t *Tally[T]) Score(z *Matrix[T], y []T, rows []int32) { t.take(z, y, rows, 1, 1) }

func (t *Tally[T]) take(z *Matrix[T], y []T, rows []int32, scoring int, scale float64) {
	if level == Plain {
		t.plainTake(z, y, rows, scale)
		return
	}
	head := stackSoftmax
	switch t.loss {
	case StackSquared:
		head = stackSquared
	case StackLogistic:
		head = stackLogistic
	}
	head(variant[T](), first(z.Data), first(y), first(rows), first(t.all), z.Stride*Size[T](), len(rows), scoring, scale)
}

func (t *Tally[T]) plainTake(z *Matrix[T], y []T, rows []int32, scale float64) {
	for trial := range t.Gaps {
		t.Gaps[trial], t.Product[trial], t.Errors[trial] = 0, 1, 0
		for r, row := range rows {
			if t.loss == StackSquared {
				t.takeMiss(&z.Row(r)[trial], trial, y[row], T(scale))
			} else {
				t.takeClass(z.Row(r), trial, int(y[row]), T(scale))
			}
		}
	}
}

func (t *Tally[T]) takeMiss(z *T, trial int, y, scale T) {
	miss := *z - y
	t.Errors[trial] += miss * miss
	t.Gaps[trial] += miss * miss / 2
	*z = scale * miss
}

func (t *Tally[T]) takeClass(z []T, trial, class int, scale T) {
	var logits []T
	if t.loss == StackLogistic { // its output is class 1's logit, beside a 0
		logits = []T{0}
	}
	unseen := len(logits)
	for at := trial; at < len(z); at += Lanes[T]() {
		logits = append(logits, z[at])
	}
	shares, top, sum := make([]T, len(logits)), []T{0}, []T{0}
	Softmax(&Matrix[T]{shares, len(logits), 1}, &Matrix[T]{logits, len(logits), 1}, top, sum, 1, float64(scale))
	shares[class] -= scale
	t.Gaps[trial] += top[0] - logits[class]
	t.Product[trial] *= sum[0]
	if top[0] > logits[class] {
		t.Errors[trial]++
	}
	for output, slope := range shares[unseen:] {
		z[output*Lanes[T]()+trial] = slope
	}
}
