package main

import (
	"math"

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

// stackHead runs body on groups of rows of the given sizes. Body is emitted once
// more for scoring, as training needs only the gaps.
func stackHead(m *machine, sizes []int, body func(z reg.GPVirtual, targets []func() operand.Mem, scale vector, t tally, scoring bool)) {
	scale, y := m.scalar("scale"), intArg("y")
	upTo(imm(64), m.bytes, func(half reg.GPVirtual) {
		t := tally{gaps: m.vector(), product: m.load(m.constant(1)), errors: m.vector()}
		m.clear(t.gaps)
		m.clear(t.errors)
		z, rows, left := shifted("z", half), intArg("rows"), intArg("n")
		eachGroup := func(scoring bool) {
			inGroups(left, sizes, func(size int) {
				targets := make([]func() operand.Mem, size)
				for r := range targets {
					targets[r] = func() operand.Mem {
						row := build.GP64()
						build.MOVLQSX(operand.Mem{Base: rows, Disp: 4 * r}, row)
						return m.element(y, row)
					}
				}
				m.scoped(func() { body(z, targets, scale, t, scoring) })
				advance(z, arg("width"), size)
				build.ADDQ(imm(4*size), rows)
			})
		}
		done := label("done")
		unlessZero(arg("scoring"), func() {
			eachGroup(true)
			build.JMP(done)
		})
		eachGroup(false)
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
	stackHead(m, []int{4, 1}, func(z reg.GPVirtual, targets []func() operand.Mem, scale vector, t tally, _ bool) {
		miss, squares := m.vector(), m.vector()
		m.clear(squares)
		for r, target := range targets {
			cell := operand.Mem{Base: z, Disp: 64 * r}
			m.spread(miss, target())
			m.sub(miss, miss, cell)
			m.addProduct(squares, miss, miss)
			m.mul(miss, miss, scale)
			m.negate(miss)
			m.move(cell, miss)
		}
		m.add(t.errors, t.errors, squares)
		m.mul(t.gaps, t.errors, m.constant(0.5))
	})
}

func (m *machine) negate(v vector) { build.VXORPS(m.constant(math.Copysign(0, -1)), v, v) }

// stackLogistic works with u, the logit of the wrong class: z, or −z where the
// target is 1. The loss is max(u, 0) + ln(1 + exp(−|u|)), and the slope ±σ(u).
func stackLogistic(m *machine) {
	stackHead(m, byWidth(m, []int{3, 1}, []int{8, 4, 1}), func(z reg.GPVirtual, targets []func() operand.Mem, scale vector, t tally, scoring bool) {
		cell := func(r int) operand.Mem { return operand.Mem{Base: z, Disp: 64 * r} }
		exponents := m.vectors(len(targets))
		for r, x := range exponents {
			m.scoped(func() {
				sign, gap := m.load(m.constant(1)), m.vector()
				m.spread(x, targets[r]())
				m.subProduct(sign, x, m.constant(2))
				m.mul(x, sign, cell(r))
				m.clear(gap)
				m.max(gap, gap, x)
				m.add(t.gaps, t.gaps, gap)
				if scoring {
					m.subProduct(x, gap, m.constant(2)) // −|u|
					m.countAbove(t.errors, gap, m.constant(0))
				} else {
					m.mul(sign, sign, scale)
					m.move(cell(r), sign)
					m.negate(x)
					m.min(x, x, m.constant(-m.expFloor()))
				}
				m.max(x, x, m.constant(m.expFloor()))
			})
		}
		for r, sum := range onePlusExps(m, exponents) {
			if scoring {
				m.mul(t.product, t.product, sum)
				continue
			}
			slope := exponents[r]
			m.move(slope, cell(r))
			m.div(slope, slope, sum)
			m.move(cell(r), slope)
		}
	})
}

func stackSoftmax(m *machine) {
	floor := m.load(m.constant(m.expFloor()))
	stackHead(m, []int{1}, func(z reg.GPVirtual, targets []func() operand.Mem, scale vector, t tally, scoring bool) {
		eachClass := func(body func(cell operand.Mem)) {
			upTo(arg("width"), 64, func(line reg.GPVirtual) { m.scoped(func() { body(at(z, line)) }) })
		}
		class := build.GP64()
		byPrecision(m, build.VCVTTSS2SIQ, build.VCVTTSD2SIQ)(targets[0](), class)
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
