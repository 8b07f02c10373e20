package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// softmaxRow has one row to work on, so the classes take the vector lanes.
func softmaxRow(m *machine) {
	m.scoped(func() { rowLogits(m) })
	m.scoped(func() { rowSlopes(m) })
	m.scoped(func() { rowGradient(m) })
}

// rowLogits fills z a whole vector at a time, which the next load needn't wait for.
func rowLogits(m *machine) {
	left, done := build.AllocLocal(8), zero()
	build.MOVQ(intArg("m"), left)
	inGroups(left, downFrom(m.bytes/m.size), func(rows int) {
		m.scoped(func() {
			sums, x := m.vectors(rows), m.vector()
			for _, sum := range sums {
				m.clear(sum)
			}
			w, from := newStrided(arg("w"), arg("stride"), rows), intArg("x")
			upTo(arg("stride"), 64, func(line reg.GPVirtual) {
				for offset := 0; offset < 64; offset += m.bytes {
					m.move(x, at(from, line).Offset(offset))
					for i, sum := range sums {
						m.addProduct(sum, x, w.row(i).Offset(offset))
					}
				}
				w.move(imm(64))
			})
			z := m.sumEach(sums, x, len(m.shuffles()))
			m.move(x, at(intArg("spare"), done))
			m.addProduct(x, z, at(intArg("live"), done))
			m.move(at(intArg("z"), done), x)
		})
		advance(arg("w"), arg("stride"), rows)
		build.ADDQ(imm(m.bytes), done)
	})
}

// rowSlopes sets p to scale·(softmax(z) − one-hot), and top to the largest logit.
func rowSlopes(m *machine) {
	scale, floor := m.scalar("scale"), m.load(m.constant(m.expFloor()))
	z, p, classes := intArg("z"), intArg("p"), intArg("classBytes")
	// everywhere folds the lanes in use, so that each holds their maximum or sum.
	everywhere := func(v vector, fold func(dst, a, b op)) {
		other, done := m.vector(), label("folded")
		for span := m.size; span < m.bytes; span *= 2 {
			build.CMPQ(classes, imm(span))
			build.JLE(done)
			m.swap(other, v, span)
			fold(v, v, other)
		}
		place(done)
	}
	top, sum := m.load(operand.Mem{Base: z}), m.vector()
	m.clear(sum)
	upTo(classes, m.bytes, func(i reg.GPVirtual) { m.max(top, top, at(z, i)) })
	everywhere(top, m.max)
	m.move(operand.Mem{Base: intArg("top")}, top)
	upTo(classes, m.bytes, func(i reg.GPVirtual) { m.scoped(func() { addExp(m, sum, at(p, i), at(z, i), top, floor) }) })
	everywhere(sum, m.add)
	m.div(sum, scale, sum)
	hot := intArg("oneHot")
	upTo(classes, m.bytes, func(i reg.GPVirtual) {
		m.clear(top)
		m.subProduct(top, scale, at(hot, i))
		m.addProduct(top, sum, at(p, i))
		m.move(at(p, i), top)
	})
}

// rowGradient writes the outer product of p and x to c.
func rowGradient(m *machine) {
	growth := m.scalar("growth")
	outer := func(keep bool) {
		across(m, "stride", byWidth(m, []int{8, 4, 2}, downFrom(10)), func(column reg.GPVirtual, vectors int) {
			x, weight, sum, old := m.loadAll(shifted("x", column), vectors), m.vector(), m.vector(), m.vector()
			c, p, ahead := shifted("c", column), intArg("p"), shifted("ahead", column)
			for line := 0; line < vectors*m.bytes; line += 64 {
				build.PREFETCHT0(operand.Mem{Base: ahead, Disp: line})
			}
			upTo(arg("m"), 1, func(i reg.GPVirtual) {
				m.spread(weight, operand.Mem{Base: p, Index: i, Scale: uint8(m.size)})
				for v := range x {
					cell := operand.Mem{Base: c, Disp: v * m.bytes}
					if m.mul(sum, weight, x[v]); keep {
						m.addOld(sum, cell, growth, old)
					}
					m.move(cell, sum)
				}
				build.ADDQ(arg("stride"), c)
			})
		})
	}
	done := label("written")
	unlessZero(arg("keep"), func() {
		outer(true)
		build.JMP(done)
	})
	outer(false)
	place(done)
}
