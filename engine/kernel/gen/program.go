package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of kernel.Instruction and kernel.Operand, in bytes.
const (
	fieldOp, fieldDst, fieldX, fieldY, fieldZ, fieldA, fieldB = 0, 8, 16, 24, 32, 40, 64

	instructionBytes     = 96
	fieldData, fieldMask = 0, 24
	lineBytes            = 64
	blockBytes           = 16 * lineBytes
)

// The predicates of VCMPPS.
const (
	equal, less, lessOrEqual, unordered, notEqual = operand.U8(0), operand.U8(1), operand.U8(2), operand.U8(3), operand.U8(4)
)

// compare sets all bits of dst where the predicate holds of a and b, and none elsewhere.
func (m *machine) compare(dst vector, predicate operand.U8, a, b op) {
	compare := byPrecision(m, build.VCMPPS, build.VCMPPD)
	if !m.wide() {
		compare(predicate, b, a, dst)
		return
	}
	compare(predicate, b, a, reg.K1)
	byPrecision(m, build.VPMOVM2D, build.VPMOVM2Q)(reg.K1, dst)
}

func (m *machine) or(dst, a, b op)     { build.VORPS(b, a, dst) }
func (m *machine) andNot(dst, a, b op) { build.VANDNPS(b, a, dst) } // b without a's bits

func (m *machine) signBit() op { return m.constant(math.Copysign(0, -1)) }

// keepNaN makes dst NaN where x is. It overwrites x.
func (m *machine) keepNaN(dst, x vector) {
	m.compare(x, unordered, x, x)
	m.or(dst, dst, x)
}

// A cell is one vector's worth of an instruction's operands.
type cell struct{ x, y, z, a, b op }

// An operation works out r from a cell. It reads so many vectors and so many lines.
type operation struct {
	vectors, lines int
	emit           func(m *machine, r vector, c cell)
}

// operations is in the order of kernel.Op. OpSum comes after them.
var operations = []operation{
	{vectors: 2, lines: 2, emit: func(m *machine, r vector, c cell) { // OpMix
		m.mul(r, c.a, c.x)
		m.addProduct(r, c.b, c.y)
	}},
	{vectors: 3, lines: 2, emit: func(m *machine, r vector, c cell) { // OpMixProduct
		scaled := m.vector()
		m.mul(scaled, c.b, c.y)
		m.mul(r, c.a, c.x)
		m.addProduct(r, scaled, c.z)
	}},
	{vectors: 3, lines: 2, emit: func(m *machine, r vector, c cell) { // OpMixQuotient
		quotient := m.load(c.y)
		m.div(quotient, quotient, c.z)
		m.mul(r, c.a, c.x)
		m.addProduct(r, c.b, quotient)
	}},
	{vectors: 1, lines: 2, emit: func(m *machine, r vector, c cell) { // OpRoot
		m.mul(r, c.a, c.x)
		m.sqrt(r, r)
		m.add(r, r, c.b)
	}},
	{vectors: 1, lines: 2, emit: func(m *machine, r vector, c cell) { // OpAffine
		m.move(r, c.x)
		m.horner(r, c.a, c.b)
	}},
	{vectors: 2, emit: func(m *machine, r vector, c cell) { m.mul(r, m.load(c.x), c.y) }},            // OpProduct
	{vectors: 2, emit: func(m *machine, r vector, c cell) { m.div(r, m.load(c.x), c.y) }},            // OpQuotient
	{lines: 1, emit: func(m *machine, r vector, c cell) { m.move(r, c.a) }},                          // OpFill
	{vectors: 1, emit: func(m *machine, r vector, c cell) { m.andNot(r, m.load(m.signBit()), c.x) }}, // OpAbs
	{vectors: 1, emit: func(m *machine, r vector, c cell) { // OpSign
		x, nonZero := m.load(c.x), m.vector()
		m.compare(nonZero, notEqual, x, m.constant(0))
		m.and(r, x, m.signBit())
		m.or(r, r, m.constant(1))
		m.and(r, r, nonZero)
		m.keepNaN(r, x)
	}},
	extreme((*machine).min), extreme((*machine).max),
	comparison(less), comparison(lessOrEqual), comparison(equal), comparison(notEqual),
	{vectors: 3, emit: func(m *machine, r vector, c cell) { // OpSelect
		holds := m.load(c.x)
		m.compare(holds, notEqual, holds, m.constant(0))
		m.and(r, holds, c.y)
		m.andNot(holds, holds, c.z)
		m.or(r, r, holds)
	}},
}

func extreme(pick func(m *machine, dst, a, b op)) operation {
	return operation{vectors: 2, emit: func(m *machine, r vector, c cell) {
		x := m.load(c.x)
		pick(m, r, x, c.y)
		m.keepNaN(r, x)
	}}
}

func comparison(predicate operand.U8) operation {
	return operation{vectors: 2, emit: func(m *machine, r vector, c cell) {
		m.compare(r, predicate, m.load(c.x), c.y)
		m.and(r, r, m.constant(1))
	}}
}

// An interpreter is the state of interpret's loops.
type interpreter struct {
	*machine
	instruction   reg.GPVirtual
	offset, width reg.GPVirtual // of the block, in bytes
}

// interpret takes one block at a time through all the instructions.
func interpret(m *machine) {
	in := interpreter{machine: m, instruction: build.GP64(), offset: intArg("from"), width: build.GP64()}
	nextBlock := label("block")
	place(nextBlock)
	build.MOVQ(arg("to"), in.width)
	build.SUBQ(in.offset, in.width)
	most := copyOf(imm(blockBytes))
	build.CMPQ(in.width, most)
	build.CMOVQGT(most, in.width)
	build.MOVQ(arg("code"), in.instruction)
	upTo(arg("n"), 1, func(reg.GPVirtual) {
		in.dispatch()
		build.ADDQ(imm(instructionBytes), in.instruction)
	})
	build.ADDQ(in.width, in.offset)
	build.CMPQ(in.offset, arg("to"))
	build.JL(nextBlock)
}

// dispatch tries the operations in turn, which finds the common ones first.
func (in interpreter) dispatch() {
	code, done := copyOf(in.field(fieldOp)), label("done")
	bodies := make([]operand.LabelRef, len(operations))
	for i := range operations {
		bodies[i] = label("operation")
		build.CMPQ(code, imm(i))
		build.JE(bodies[i])
	}
	in.scoped(in.sum)
	for i, o := range operations {
		build.JMP(done)
		place(bodies[i])
		in.scoped(func() { in.run(o) })
	}
	place(done)
}

func (in interpreter) field(offset int) operand.Mem {
	return operand.Mem{Base: in.instruction, Disp: offset}
}

// block is the address of an operand's present block.
func (in interpreter) block(field int) reg.GPVirtual {
	header, address := copyOf(in.field(field)), copyOf(in.offset)
	build.ANDQ(operand.Mem{Base: header, Disp: fieldMask}, address)
	build.ADDQ(operand.Mem{Base: header, Disp: fieldData}, address)
	return address
}

// eachVector runs body on each part of each line of the block.
func (in interpreter) eachVector(body func(part int, of func(block reg.GPVirtual) op)) {
	upTo(in.width, lineBytes, func(column reg.GPVirtual) {
		for part := range lineBytes / in.bytes {
			in.scoped(func() {
				body(part, func(block reg.GPVirtual) op { return at(block, column).Offset(part * in.bytes) })
			})
		}
	})
}

func (in interpreter) run(o operation) {
	var blocks []reg.GPVirtual
	for _, field := range []int{fieldX, fieldY, fieldZ}[:o.vectors] {
		blocks = append(blocks, in.block(field))
	}
	var lines [][]vector
	for _, field := range []int{fieldA, fieldB}[:o.lines] {
		lines = append(lines, in.loadAll(copyOf(in.field(field)), lineBytes/in.bytes))
	}
	dst, result := in.block(fieldDst), in.vector()
	in.eachVector(func(part int, of func(reg.GPVirtual) op) {
		var c cell
		for i, block := range blocks {
			*[]*op{&c.x, &c.y, &c.z}[i] = of(block)
		}
		for i, line := range lines {
			*[]*op{&c.a, &c.b}[i] = line[part]
		}
		o.emit(in.machine, result, c)
		in.move(of(dst), result)
	})
}

// sum adds up each block apart, which loses less to rounding than one long sum.
func (in interpreter) sum() {
	x, live := in.block(fieldX), in.block(fieldY)
	sums := in.tile(1, lineBytes/in.bytes)[0]
	in.eachVector(func(part int, of func(reg.GPVirtual) op) {
		term := in.load(of(x))
		in.zeroUnlessAbove(term, in.load(of(live)), in.constant(0))
		in.add(sums[part], sums[part], term)
	})
	total := copyOf(in.field(fieldA))
	for part, sum := range sums {
		cell := operand.Mem{Base: total, Disp: part * in.bytes}
		in.add(sum, sum, cell)
		in.move(cell, sum)
	}
}
