package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// reduce finds the whole power of two that is nearest to eˣ, and leaves in x what
// is left of the exponent. X must be far from overflow and underflow.
func reduce(m *machine, x, power, scratch vector) {
	// Adding shift rounds to a whole number n, and leaves the exponent of 2ⁿ
	// in the lowest bits.
	shift := m.constant(byPrecision(m, 0x1.8p23+127, 0x1.8p52+1023))
	m.move(power, shift)
	m.addProduct(power, x, m.constant(math.Log2E))
	m.sub(scratch, power, shift)
	high := byPrecision(m, float64(float32(math.Ln2)), math.Ln2)
	m.subProduct(x, scratch, m.constant(high))
	m.subProduct(x, scratch, m.constant(byPrecision(m, math.Ln2-high, math.Ln2-0x1.62e42fefa39efp-1)))
	byPrecision(m, build.VPSLLD, build.VPSLLQ)(byPrecision[operand.U8](m, 23, 52), power, power)
}

// taylor is the coefficient of xᵏ in the series of eˣ, which ends at expDegree.
func (m *machine) taylor(k int) op { return m.constant(1 / math.Gamma(float64(k+1))) }
func (m *machine) expDegree() int  { return byPrecision(m, 7, 13) }

// onePlusExps returns 1 + eˣ for each x, which it overwrites. They go through each
// stage together, so that none waits for its own last result.
func onePlusExps(m *machine, xs []vector) (sums []vector) {
	powers, sums := m.vectors(len(xs)), m.vectors(len(xs))
	for i, x := range xs {
		reduce(m, x, powers[i], sums[i])
		m.move(sums[i], m.taylor(m.expDegree()))
	}
	coefficient := m.vector()
	for k := m.expDegree() - 1; k >= 0; k-- {
		m.move(coefficient, m.taylor(k))
		for i, x := range xs {
			m.horner(sums[i], x, coefficient)
		}
	}
	for i, sum := range sums {
		m.horner(sum, powers[i], coefficient) // which is now 1
	}
	return sums
}

// expParts splits eˣ into power·(1 + rest), with power a whole power of two. It overwrites x.
func expParts(m *machine, x vector) (power, rest vector) {
	power, rest = m.vector(), m.vector()
	reduce(m, x, power, rest)

	// Taylor's series from x², odd and even terms apart to halve the wait.
	m.scoped(func() {
		degree := m.expDegree()
		square, even, odd := m.vector(), m.load(m.taylor(degree-1)), m.load(m.taylor(degree))
		m.mul(square, x, x)
		for k := degree - 2; k > 2; k -= 2 {
			m.horner(odd, square, m.taylor(k))
			m.horner(even, square, m.taylor(k-1))
		}
		m.addProduct(even, odd, x)
		m.move(rest, x)
		m.addProduct(rest, even, square)
	})
	return power, rest
}

func (m *machine) expFloor() float64 { return byPrecision[float64](m, -60, -600) }

// addExp sets p to exp(z − top), and adds that to sum.
func addExp(m *machine, sum vector, p, z op, top, floor vector) {
	x := m.load(z)
	m.sub(x, x, top)
	m.max(x, floor, x)
	power, rest := expParts(m, x)
	m.addProduct(power, power, rest)
	m.add(sum, sum, power)
	m.move(p, power)
}

// softmax gives each column a vector lane, so nothing is summed across lanes.
func softmax(m *machine) {
	scale := m.scalar("scale")
	floor := m.load(m.constant(m.expFloor()))
	z, p, stride, rows := intArg("z"), intArg("p"), intArg("stride"), intArg("m")
	upTo(arg("width"), m.bytes, func(column reg.GPVirtual) {
		down := func(body func(offset reg.GPVirtual)) {
			offset := copyOf(column)
			upTo(rows, 1, func(reg.GPVirtual) {
				m.scoped(func() { body(offset) })
				build.ADDQ(stride, offset)
			})
		}
		top, sum := m.load(at(z, column)), m.vector()
		down(func(offset reg.GPVirtual) { m.max(top, top, at(z, offset)) })
		m.clear(sum)
		down(func(offset reg.GPVirtual) { addExp(m, sum, at(p, offset), at(z, offset), top, floor) })
		m.move(at(intArg("top"), column), top)
		m.move(at(intArg("sum"), column), sum)
		m.div(sum, scale, sum)
		down(func(offset reg.GPVirtual) {
			m.mul(top, sum, at(p, offset))
			m.move(at(p, offset), top)
		})
	})
}

// tanh is e/(e + 2) with e = exp(2x) − 1, which stays exact near zero.
func tanh(m *machine) {
	low, high := m.load(m.constant(-40)), m.load(m.constant(40))
	elementwise(m, []string{"x"}, func(cell []op) {
		x := m.load(cell[0])
		m.add(x, x, x)
		m.max(x, low, x)
		m.min(x, high, x)
		power, rest := expParts(m, x)
		m.sub(x, power, m.constant(1))
		m.addProduct(x, power, rest)
		m.add(rest, x, m.constant(2))
		m.div(x, x, rest)
		m.move(cell[0], x)
	})
}
