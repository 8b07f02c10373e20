package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These kernels work on stacks, in which a number is a line with one place for
// each trial. Where a line is two vectors, they take one half after the other.

func lineProduct(m *machine) {
	sizes := byWidth(m, []int{3, 2, 1}, []int{4, 2, 1})
	upTo(imm(64), m.bytes, func(half reg.GPVirtual) {
		a, cRow := counter(shifted("a", half)), counter(shifted("c", half))
		inGroups(counter(arg("m")), sizes, func(rows int) {
			b, c := counter(shifted("b", half)), counter(cRow)
			inGroups(counter(arg("n")), sizes, func(columns int) {
				m.scoped(func() { lineProductTile(m, rows, columns, a, b, c) })
				advance(b, arg("bStep"), columns)
				build.ADDQ(imm(64*columns), c)
			})
			advance(a, arg("aStride"), rows)
			advance(cRow, arg("cStride"), rows)
		})
	})
}

func lineProductTile(m *machine, rows, columns int, firstA, firstB, firstC operand.Mem) {
	sums, left, right := m.tile(rows, columns), m.vector(), m.vectors(columns)
	a, b := newStrided(firstA, arg("aStride"), rows), newStrided(firstB, arg("bStep"), columns)
	upTo(arg("k"), 1, func(reg.GPVirtual) {
		for j := range right {
			m.move(right[j], b.row(j))
		}
		for i := range sums {
			m.move(left, a.row(i))
			for j := range right {
				m.addProduct(sums[i][j], left, right[j])
			}
		}
		a.move(arg("aStep"))
		b.move(arg("bStride"))
	})
	c := newStrided(firstC, arg("cStride"), rows)
	m.storeTile(sums, true, func(i, j int) operand.Mem { return c.row(i).Offset(64 * j) })
}

// A tally is a kernel.Tally in registers.
type tally struct{ gaps, product, errors vector }

// stackHead runs body on each row's outputs, which it turns into slopes. Body is
// emitted twice, as training needs only the gaps.
func stackHead(m *machine, body func(z reg.GPVirtual, target operand.Mem, scale vector, t tally, scoring bool)) {
	scale := m.scalar("scale")
	rows, y := intArg("rows"), intArg("y")
	upTo(imm(64), m.bytes, func(half reg.GPVirtual) {
		t := tally{gaps: m.vector(), product: m.load(m.constant(1)), errors: m.vector()}
		m.clear(t.gaps)
		m.clear(t.errors)
		z := shifted("z", half)
		eachRow := func(scoring bool) {
			upTo(arg("n"), 1, func(r reg.GPVirtual) {
				row := build.GP64()
				build.MOVLQSX(operand.Mem{Base: rows, Index: r, Scale: 4}, row)
				m.scoped(func() { body(z, operand.Mem{Base: y, Index: row, Scale: uint8(m.size)}, scale, t, scoring) })
				build.ADDQ(arg("width"), z)
			})
		}
		done := label("done")
		unlessZero(arg("scoring"), func() {
			eachRow(true)
			build.JMP(done)
		})
		eachRow(false)
		place(done)
		out := shifted("tally", half)
		for i, v := range []vector{t.gaps, t.product, t.errors} {
			m.move(operand.Mem{Base: out, Disp: 64 * i}, v)
		}
	})
}

// countAbove adds 1 to count where a > b. It may overwrite a.
func (m *machine) countAbove(count, a vector, b op) {
	one := m.load(m.constant(1))
	m.zeroUnlessAbove(one, a, b)
	m.add(count, count, one)
}

func stackSquared(m *machine) {
	stackHead(m, func(z reg.GPVirtual, target operand.Mem, scale vector, t tally, _ bool) {
		miss, y := m.load(operand.Mem{Base: z}), m.vector()
		m.spread(y, target)
		m.sub(miss, miss, y)
		m.addProduct(t.errors, miss, miss)
		m.mul(t.gaps, t.errors, m.constant(0.5))
		m.mul(miss, miss, scale)
		m.move(operand.Mem{Base: z}, miss)
	})
}

// stackLogistic works with u, the logit of the wrong class: z, or −z where the
// target is 1. The loss is max(u, 0) + ln(1 + exp(−|u|)), and the slope ±σ(u).
func stackLogistic(m *machine) {
	stackHead(m, func(z reg.GPVirtual, target operand.Mem, scale vector, t tally, scoring bool) {
		sign, u, x := m.load(m.constant(1)), m.vector(), m.vector()
		m.spread(u, target)
		m.subProduct(sign, u, m.constant(2))
		m.mul(u, sign, operand.Mem{Base: z})
		m.clear(x)
		m.max(x, x, u)
		m.add(t.gaps, t.gaps, x)
		if scoring {
			m.scoped(func() { m.countAbove(t.errors, m.load(x), m.constant(0)) })
			m.subProduct(u, x, m.constant(2)) // −|u|
		} else {
			m.clear(x)
			m.sub(u, x, u)
			m.min(u, u, m.constant(-m.expFloor()))
		}
		m.max(u, u, m.constant(m.expFloor()))
		sum, rest := expParts(m, u)
		m.addProduct(sum, sum, rest)
		m.add(sum, sum, m.constant(1))
		if scoring {
			m.mul(t.product, t.product, sum)
			return
		}
		m.mul(sign, sign, scale)
		m.div(sign, sign, sum)
		m.move(operand.Mem{Base: z}, sign)
	})
}

func stackSoftmax(m *machine) {
	floor := m.load(m.constant(m.expFloor()))
	stackHead(m, func(z reg.GPVirtual, target operand.Mem, scale vector, t tally, scoring bool) {
		eachClass := func(body func(cell operand.Mem)) {
			upTo(arg("width"), 64, func(line reg.GPVirtual) { m.scoped(func() { body(at(z, line)) }) })
		}
		class := build.GP64()
		byPrecision(m, build.VCVTTSS2SIQ, build.VCVTTSD2SIQ)(target, class)
		build.SHLQ(operand.U8(6), class)

		top, sum := m.load(operand.Mem{Base: z}), m.vector()
		eachClass(func(cell operand.Mem) { m.max(top, top, cell) })
		m.sub(sum, top, at(z, class))
		m.add(t.gaps, t.gaps, sum)
		if scoring {
			m.scoped(func() { m.countAbove(t.errors, sum, m.constant(0)) })
		}
		m.clear(sum)
		eachClass(func(cell operand.Mem) { addExp(m, sum, cell, cell, top, floor) })
		if scoring {
			m.mul(t.product, t.product, sum)
			return
		}
		m.div(sum, scale, sum)
		eachClass(func(cell operand.Mem) {
			m.mul(top, sum, cell)
			m.move(cell, top)
		})
		m.move(top, at(z, class))
		m.sub(top, top, scale)
		m.move(at(z, class), top)
	})
}

// swapControl exchanges the processor's floating-point settings with those at control.
func swapControl(*machine) {
	before, control := build.AllocLocal(8), operand.Mem{Base: intArg("control")}
	build.VSTMXCSR(before)
	build.VLDMXCSR(control)
	old := build.GP32()
	build.MOVL(before, old)
	build.MOVL(old, control)
}
