package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// expParts splits eˣ into power·(1 + rest), with power a whole power of two.
// It overwrites x, which must be far from overflow and underflow.
func expParts(m *machine, x vector) (power, rest vector) {
	// Adding shift rounds to a whole number n, and leaves the exponent of 2ⁿ
	// in the lowest bits.
	shift := m.constant(byPrecision(m, 0x1.8p23+127, 0x1.8p52+1023))
	power, rest = m.load(shift), m.vector()
	m.addProduct(power, x, m.constant(math.Log2E))
	m.sub(rest, power, shift)
	high := byPrecision(m, float64(float32(math.Ln2)), math.Ln2)
	m.subProduct(x, rest, m.constant(high))
	m.subProduct(x, rest, m.constant(byPrecision(m, math.Ln2-high, math.Ln2-0x1.62e42fefa39efp-1)))
	byPrecision(m, build.VPSLLD, build.VPSLLQ)(byPrecision[operand.U8](m, 23, 52), power, power)

	// Taylor's series from x², odd and even terms apart to halve the wait.
	m.scoped(func() {
		coefficient := func(k int) op { return m.constant(1 / math.Gamma(float64(k+1))) }
		degree := byPrecision(m, 7, 13)
		square, even, odd := m.vector(), m.load(coefficient(degree-1)), m.load(coefficient(degree))
		m.mul(square, x, x)
		for k := degree - 2; k > 2; k -= 2 {
			m.horner(odd, square, coefficient(k))
			m.horner(even, square, coefficient(k-1))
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
