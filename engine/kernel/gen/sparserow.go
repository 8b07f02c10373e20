package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These kernels meet sparse rows with one dense vector. They take one number at
// a time, as gathering and scattering whole vectors is no quicker.

// nonZerosAtOnce is how far the loop over a row is unrolled.
const nonZerosAtOnce = 4

// A sparseRows is the registers that address a kernel.Sparse.
type sparseRows struct {
	m                       *machine
	starts, columns, values reg.GPVirtual
}

func newSparseRows(m *machine) sparseRows {
	return sparseRows{m: m, starts: intArg("starts"), columns: intArg("columns"), values: intArg("values")}
}

func (s sparseRows) column(j reg.GPVirtual) operand.Mem {
	return operand.Mem{Base: s.columns, Index: j, Scale: 4}
}

func (s sparseRows) value(j reg.GPVirtual) operand.Mem { return s.m.element(s.values, j) }

func (m *machine) element(base, index reg.GPVirtual) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: uint8(m.size)}
}

// span is where the non-zeros lie, of the row that a list has at r.
func (s sparseRows) span(list string, r reg.GPVirtual) (from, to reg.GPVirtual) {
	row := build.GP64()
	build.MOVLQSX(operand.Mem{Base: intArg(list), Index: r, Scale: 4}, row)
	start := operand.Mem{Base: s.starts, Index: row, Scale: 8}
	return copyOf(start), copyOf(start.Offset(8))
}

// each calls meet with the value of each non-zero of a row, and its column's cell in a dense vector.
func (s sparseRows) each(r, dense reg.GPVirtual, meet func(way int, value, cell operand.Mem)) {
	j, end := s.span("rows", r)
	take := func(count int) {
		whileBelow(j, end, count, func() {
			for way := range count {
				column := build.GP64()
				build.MOVLQSX(s.column(j).Offset(4*way), column)
				meet(way, s.value(j).Offset(way*s.m.size), s.m.element(dense, column))
			}
		})
	}
	build.SUBQ(imm(nonZerosAtOnce-1), end)
	take(nonZerosAtOnce)
	build.ADDQ(imm(nonZerosAtOnce-1), end)
	take(1)
}

func (m *machine) moveOne(dst, src op) { byPrecision(m, build.VMOVSS, build.VMOVSD)(src, dst) }

func (m *machine) addOneProduct(dst, a, b op) {
	byPrecision(m, build.VFMADD231SS, build.VFMADD231SD)(b, a, dst)
}

// fetchAhead brings the row that ahead has at r into the cache.
func (s sparseRows) fetchAhead(r reg.GPVirtual) {
	from, to := s.span("ahead", r)
	perLine := 64 / s.m.size
	build.ADDQ(imm(perLine-1), to) // a row needn't start on a line
	whileBelow(from, to, perLine, func() {
		build.PREFETCHT0(s.column(from))
		build.PREFETCHT0(s.value(from))
	})
}

// dot leaves a row's product with w in the first element of a vector.
func (s sparseRows) dot(r, w reg.GPVirtual) vector {
	m := s.m
	sums, x := m.tile(1, nonZerosAtOnce)[0], m.vector().AsX()
	s.each(r, w, func(way int, value, weight operand.Mem) {
		m.moveOne(x, value)
		m.addOneProduct(sums[way].AsX(), x, weight)
	})
	for half := len(sums) / 2; half > 0; half /= 2 {
		for i := range half {
			m.add(sums[i].AsX(), sums[i].AsX(), sums[half+i].AsX())
		}
	}
	return sums[0]
}

// add adds a row, times the first element of a, to dst.
func (s sparseRows) add(r, dst reg.GPVirtual, a vector) {
	sum := s.m.vector().AsX()
	s.each(r, dst, func(_ int, value, cell operand.Mem) {
		s.m.moveOne(sum, cell)
		s.m.addOneProduct(sum, a.AsX(), value)
		s.m.moveOne(cell, sum)
	})
}

func sparseDots(m *machine) {
	s, w, scale := newSparseRows(m), intArg("w"), m.scalar("scale")
	upTo(arg("n"), 1, func(r reg.GPVirtual) {
		s.fetchAhead(r)
		z := s.dot(r, w).AsX()
		m.mul(z, z, scale.AsX())
		m.moveOne(m.element(intArg("out"), r), z)
	})
}

func sparseAdd(m *machine) {
	s, dst, a := newSparseRows(m), intArg("dst"), m.vector()
	upTo(arg("n"), 1, func(r reg.GPVirtual) {
		m.moveOne(a.AsX(), m.element(intArg("a"), r))
		s.add(r, dst, a)
	})
}

// sparseLogistic fetches the row ahead while it waits for the exponential.
func sparseLogistic(m *machine) {
	s, w, first := newSparseRows(m), intArg("w"), zero()
	toMargin, scale := m.scalar("toMargin"), m.scalar("scale")
	margin := s.dot(first, w)
	m.mul(margin, margin, toMargin)
	m.moveOne(operand.Mem{Base: intArg("margin")}, margin.AsX())
	m.min(margin, margin, m.constant(-m.expFloor()))
	m.max(margin, margin, m.constant(m.expFloor()))
	power, rest := expParts(m, margin)
	m.add(margin, power, m.constant(1))
	m.addProduct(margin, power, rest)
	m.div(scale.AsX(), scale.AsX(), margin.AsX())
	s.fetchAhead(first)
	s.add(first, w, scale)
}
