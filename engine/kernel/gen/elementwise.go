package main

import (
	"github.com/mmcloughlin/avo/reg"
)

// elementwise runs body on each vector of the named arrays.
func elementwise(m *machine, arrays []string, body func(cell []op)) {
	bases := make([]reg.GPVirtual, len(arrays))
	for i, name := range arrays {
		bases[i] = intArg(name)
	}
	upTo(intArg("width"), m.bytes, func(offset reg.GPVirtual) {
		cells := make([]op, len(bases))
		for i, base := range bases {
			cells[i] = at(base, offset)
		}
		body(cells)
	})
}

// complement is 1 − x.
func complement(m *machine, x op) vector {
	v := m.load(m.constant(1))
	m.sub(v, v, x)
	return v
}

func mix(m *machine) {
	a, b, sum := m.scalar("a"), m.scalar("b"), m.vector()
	elementwise(m, []string{"dst", "x", "y"}, func(cell []op) {
		m.mul(sum, a, cell[1])
		m.addProduct(sum, b, cell[2])
		m.move(cell[0], sum)
	})
}

func flush(m *machine) {
	tiny, size := m.scalar("tiny"), m.vector()
	elementwise(m, []string{"x"}, func(cell []op) {
		x := m.load(cell[0])
		m.and(size, x, pattern(byPrecision[uint64](m, 0x7fffffff7fffffff, 0x7fffffffffffffff)))
		m.zeroUnlessAbove(x, size, tiny)
		m.move(cell[0], x)
	})
}

// average moves a running mean of squares: mean = keep·mean + gain·x².
func average(m *machine, mean vector, cell op, keep, gain, x vector) {
	m.scoped(func() {
		scaled := m.vector()
		m.mul(scaled, gain, x)
		m.mul(mean, keep, cell)
		m.addProduct(mean, scaled, x)
	})
	m.move(cell, mean)
}

// adapt takes several vectors through each stage together. One alone waits so
// long for its root and quotient that the processor runs out of work.
func adapt(m *machine) {
	beta1, beta2, gain2 := m.scalar("beta1"), m.scalar("beta2"), m.scalar("gain2")
	rateM, rateG, eps, decay := m.scalar("rateM"), m.scalar("rateG"), m.scalar("eps"), m.scalar("decay")
	gain1, l2 := complement(m, beta1), m.scalar("l2")
	theta, first, second, grad := intArg("theta"), intArg("m"), intArg("v"), intArg("grad")
	across(m, "width", byWidth(m, []int{2}, []int{8, 2, 1}), func(column reg.GPVirtual, vectors int) {
		step, root, x := m.vectors(vectors), m.vectors(vectors), m.vector()
		stage := func(do func(step, root vector, cell func(reg.GPVirtual) op)) {
			for i := range vectors {
				do(step[i], root[i], func(base reg.GPVirtual) op { return at(base, column).Offset(i * m.bytes) })
			}
		}
		stage(func(step, root vector, cell func(reg.GPVirtual) op) {
			m.move(x, cell(grad))
			m.addProduct(x, l2, cell(theta))
			average(m, root, cell(second), beta2, gain2, x)
			m.sqrt(root, root)
			m.mul(step, beta1, cell(first))
			m.addProduct(step, gain1, x)
			m.move(cell(first), step)
			m.mul(step, step, rateM)
			m.addProduct(step, rateG, x)
		})
		stage(func(step, root vector, _ func(reg.GPVirtual) op) {
			m.add(root, root, eps)
			m.div(step, step, root)
		})
		stage(func(step, _ vector, cell func(reg.GPVirtual) op) {
			m.move(x, cell(theta))
			m.addProduct(step, decay, x)
			m.sub(x, x, step)
			m.move(cell(theta), x)
		})
	})
}

func adadelta(m *machine) {
	rho, eps, rate := m.scalar("rho"), m.scalar("eps"), m.scalar("rate")
	gain := complement(m, rho)
	elementwise(m, []string{"theta", "u", "v", "grad"}, func(cell []op) {
		theta, g, step := m.load(cell[0]), m.load(cell[3]), m.vector()
		v := m.vector()
		average(m, v, cell[2], rho, gain, g)
		m.add(v, v, eps)
		m.add(step, eps, cell[1])
		m.div(step, step, v)
		m.sqrt(step, step)
		m.mul(step, step, g)
		average(m, v, cell[1], rho, gain, step)
		m.subProduct(theta, rate, step)
		m.move(cell[0], theta)
	})
}

func relu(m *machine) {
	floor, x := m.vector(), m.vector()
	m.clear(floor)
	elementwise(m, []string{"x"}, func(cell []op) {
		m.max(x, floor, cell[0])
		m.move(cell[0], x)
	})
}

func reluSlope(m *machine) {
	elementwise(m, []string{"delta", "h"}, func(cell []op) {
		delta := m.load(cell[0])
		m.zeroUnlessAbove(delta, m.load(cell[1]), m.constant(0))
		m.move(cell[0], delta)
	})
}

func tanhSlope(m *machine) {
	elementwise(m, []string{"delta", "h"}, func(cell []op) {
		slope, h := m.load(m.constant(1)), m.load(cell[1])
		m.subProduct(slope, h, h)
		m.mul(slope, slope, cell[0])
		m.move(cell[0], slope)
	})
}
