package main

import (
	"fmt"
	"log"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// arg is a parameter's place on the stack. Kernels keep their outer loops'
// state there, to leave the registers to the inner ones.
func arg(name string) operand.Mem {
	basic, err := build.Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return basic.Addr
}

func intArg(name string) reg.GPVirtual { return copyOf(arg(name)) }

func copyOf(value operand.Op) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(value, r)
	return r
}

func zero() reg.GPVirtual {
	r := build.GP64()
	build.XORL(r.As32(), r.As32())
	return r
}

func imm(n int) operand.Op { return operand.I32(n) }

// advance adds times·stride to a pointer.
func advance(pointer, stride operand.Op, times int) {
	step := copyOf(stride)
	build.IMUL3Q(imm(times), step, step)
	build.ADDQ(step, pointer)
}

// rowAddress is base + rows[i]·stride, for the int32 at number.
func rowAddress(number operand.Mem, base, stride operand.Op) reg.GPVirtual {
	row := build.GP64()
	build.MOVLQSX(number, row)
	build.IMULQ(stride, row)
	build.ADDQ(base, row)
	return row
}

// strided addresses rows a fixed stride apart, with a register for every three.
type strided struct {
	bases  []reg.GPVirtual
	stride reg.GPVirtual
}

func newStrided(base, stride operand.Op, rows int) strided {
	s := strided{bases: []reg.GPVirtual{copyOf(base)}}
	if rows > 1 {
		s.stride = copyOf(stride)
	}
	for 3*len(s.bases) < rows {
		next := build.GP64()
		build.LEAQ(s.row(3*len(s.bases)-1), next)
		build.ADDQ(s.stride, next)
		s.bases = append(s.bases, next)
	}
	return s
}

func (s strided) row(i int) operand.Mem {
	if i%3 == 0 {
		return operand.Mem{Base: s.bases[i/3]}
	}
	return operand.Mem{Base: s.bases[i/3], Index: s.stride, Scale: uint8(i % 3)}
}

func (s strided) move(by operand.Op) {
	for _, base := range s.bases {
		build.ADDQ(by, base)
	}
}

var labels int

func label(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprint(name, labels))
}

func place(l operand.LabelRef) { build.Label(string(l)) }

// upTo runs body for i = 0, step, … below limit, which is positive.
func upTo(limit operand.Op, step int, body func(i reg.GPVirtual)) {
	i, top := zero(), label("loop")
	place(top)
	body(i)
	build.ADDQ(imm(step), i)
	build.CMPQ(i, limit)
	build.JL(top)
}

// whileBelow runs body, and adds step to i, for as long as i is below limit.
func whileBelow(i reg.GPVirtual, limit op, step int, body func()) {
	top, done := label("loop"), label("done")
	build.CMPQ(i, limit)
	build.JGE(done)
	place(top)
	body()
	build.ADDQ(imm(step), i)
	build.CMPQ(i, limit)
	build.JL(top)
	place(done)
}

// counter is a variable on the stack.
func counter(start op) operand.Mem {
	cell := build.AllocLocal(8)
	build.MOVQ(copyOf(start), cell)
	return cell
}

// inEvenGroups is inGroups for any size up to most. Its last two groups share
// what is left evenly, as a very small one would be slow.
func inEvenGroups(left operand.Mem, most int, body func(size int)) {
	top, chosen := label("even"), label("chosen")
	place(top)
	size := copyOf(left)
	build.CMPQ(size, imm(most))
	build.JLE(chosen)
	build.INCQ(size)
	build.SHRQ(operand.U8(1), size)
	build.CMPQ(size, imm(most))
	build.JLE(chosen)
	build.MOVQ(imm(most), size)
	place(chosen)
	build.SUBQ(size, left)
	inGroups(counter(size), downFrom(most), body)
	build.CMPQ(left, imm(0))
	build.JG(top)
}

// inGroups runs body on groups of the given sizes, the largest that fits first,
// and takes each off left until nothing is.
func inGroups(left operand.Op, sizes []int, body func(size int)) {
	top, done := label("group"), label("done")
	bodies := make([]operand.LabelRef, len(sizes))
	place(top)
	for i, size := range sizes {
		bodies[i] = label("size")
		build.CMPQ(left, imm(size))
		build.JGE(bodies[i])
	}
	for i, size := range slices.Backward(sizes) {
		place(bodies[i])
		body(size)
		build.SUBQ(imm(size), left)
		build.JG(top)
		build.JMP(done)
	}
	place(done)
}

// downFrom is n, n−1, … 1.
func downFrom(n int) (sizes []int) {
	for ; n > 0; n-- {
		sizes = append(sizes, n)
	}
	return sizes
}

// unlessZero skips body when value is zero.
func unlessZero(value operand.Op, body func()) {
	skip := label("skip")
	build.CMPQ(value, imm(0))
	build.JE(skip)
	body()
	place(skip)
}
