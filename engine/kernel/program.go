package kernel

import (
	"math"
	"unsafe"
)

// An Op is what an [Instruction] does to each element. x, y and z are vectors.
// a and b are one line each, repeated along them.
type Op int

// The operations, in the order of the generator's table.
const (
	OpMix         Op = iota // a·x + b·y
	OpMixProduct            // a·x + b·y·z
	OpMixQuotient           // a·x + b·y/z
	OpRoot                  // √(a·x) + b
	OpAffine                // a·x + b
	OpProduct               // x·y
	OpQuotient              // x/y
	OpFill                  // a
	OpAbs                   // |x|
	OpSign                  // −1, 0 or 1, as x is
	OpMin                   // of x and y, and NaN if either is
	OpMax                   // likewise
	OpLess                  // 1 where x < y, and otherwise 0
	OpLessOrEqual           // likewise
	OpEqual                 // likewise
	OpNotEqual              // likewise
	OpSelect                // y where x ≠ 0, and otherwise z
	OpSum                   // adds all lines of x to a, but for the elements where y is 0; it has no Dst
	OpCall                  // Func(x, y), an element at a time and in Go
)

// blockBytes is how much of each vector a program takes through all its
// instructions before it moves on. The processor can overlap instructions this short.
const blockBytes = 16 * lineBytes

// An Operand is a vector that a program reads or writes. The assembly knows its layout.
type Operand[T Float] struct {
	data []T
	mask int // of a block's offset: all ones, or zero where every block uses the same room
}

// NewScratch returns an operand for a value that is used within one run of a
// program. It holds only the block at hand, and so stays in the nearest cache.
func NewScratch[T Float]() *Operand[T] { return &Operand[T]{data: Alloc[T](blockBytes / Size[T]())} }

// NewOperand returns an operand that stands for a whole vector.
func NewOperand[T Float](data []T) *Operand[T] { return &Operand[T]{data: data, mask: -1} }

// Data is the vector that the operand stands for.
func (o *Operand[T]) Data() []T { return o.data }

// Point makes the operand stand for another vector.
func (o *Operand[T]) Point(data []T) { o.data = data }

func (o *Operand[T]) block(from, to int) []T {
	if o == nil {
		return nil
	}
	return o.data[from&o.mask:][:to-from]
}

// An Instruction sets Dst, which may be one of its own operands. The assembly knows its layout.
type Instruction[T Float] struct {
	Op           Op
	Dst, X, Y, Z *Operand[T]
	A, B         []T
	Func         func(x, y float64) float64
}

// A Program is elementwise arithmetic that was not known when this package was
// built. It passes over memory once, however many instructions it has.
type Program[T Float] struct {
	code  []Instruction[T]
	calls bool // some instruction is an OpCall
}

// Append adds an instruction.
func (p *Program[T]) Append(in Instruction[T]) {
	p.code = append(p.code, in)
	p.calls = p.calls || in.Op == OpCall
}

// Run runs the program over vectors of n elements.
func (p *Program[T]) Run(n int) {
	if len(p.code) == 0 {
		return
	}
	if level != Plain && !p.calls {
		interpret(variant[T](), first(p.code), len(p.code), 0, n*Size[T]())
		return
	}
	block := blockBytes / Size[T]()
	for from := 0; from < n; from += block {
		to := min(from+block, n)
		for i := range p.code {
			if in := &p.code[i]; level == Plain || in.Op == OpCall {
				in.run(from, to)
			} else {
				interpret(variant[T](), (*byte)(unsafe.Pointer(in)), 1, from*Size[T](), to*Size[T]())
			}
		}
	}
}

// run is the plain form. The first few operations, in which the usual rules
// spend their time, have loops of their own.
func (in *Instruction[T]) run(from, to int) {
	dst, x, y, z := in.Dst.block(from, to), in.X.block(from, to), in.Y.block(from, to), in.Z.block(from, to)
	a, b, last := in.A, in.B, Lanes[T]()-1
	switch in.Op {
	case OpMix:
		for i := range dst {
			dst[i] = a[i&last]*x[i] + b[i&last]*y[i]
		}
	case OpMixProduct:
		for i := range dst {
			dst[i] = a[i&last]*x[i] + b[i&last]*y[i]*z[i]
		}
	case OpMixQuotient:
		for i := range dst {
			dst[i] = a[i&last]*x[i] + b[i&last]*(y[i]/z[i])
		}
	case OpRoot:
		for i := range dst {
			dst[i] = sqrt(a[i&last]*x[i]) + b[i&last]
		}
	case OpAffine:
		for i := range dst {
			dst[i] = a[i&last]*x[i] + b[i&last]
		}
	case OpFill:
		for i := range dst {
			dst[i] = a[i&last]
		}
	case OpSelect:
		for i := range dst {
			dst[i] = choose(x[i] != 0, y[i], z[i])
		}
	case OpSum:
		for position := range a {
			var sum T
			for i := position; i < len(x); i += len(a) {
				sum += choose(y[i] != 0, x[i], 0)
			}
			a[position] += sum
		}
	default:
		if y == nil {
			y = x
		}
		for i := range dst {
			dst[i] = in.apply(x[i], y[i])
		}
	}
}

func (in *Instruction[T]) apply(x, y T) T {
	switch in.Op {
	case OpProduct:
		return x * y
	case OpQuotient:
		return x / y
	case OpAbs:
		return T(math.Abs(float64(x)))
	case OpSign:
		return choose(x > 0, 1, choose(x < 0, -1, x))
	case OpMin:
		return min(x, y)
	case OpMax:
		return max(x, y)
	case OpLess:
		return choose[T](x < y, 1, 0)
	case OpLessOrEqual:
		return choose[T](x <= y, 1, 0)
	case OpEqual:
		return choose[T](x == y, 1, 0)
	case OpNotEqual:
		return choose[T](x != y, 1, 0)
	}
	return T(in.Func(float64(x), float64(y)))
}

func choose[T Float](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}
