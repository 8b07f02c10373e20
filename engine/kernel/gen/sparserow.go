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

func sparseDots(m *machine) {
	scale, sums, x := m.scalar("scale").AsX(), m.vectors(nonZerosAtOnce), m.vector().AsX()
	s, w := newSparseRows(m), intArg("w")
	upTo(arg("n"), 1, func(r reg.GPVirtual) {
		from, to := s.span("ahead", r)
		build.ADDQ(imm(64/m.size-1), to) // a row needn't start on a line
		whileBelow(from, to, 64/m.size, func() {
			build.PREFETCHT0(s.column(from))
			build.PREFETCHT0(s.value(from))
		})
		for _, sum := range sums {
			m.clear(sum)
		}
		s.each(r, w, func(way int, value, weight operand.Mem) {
			m.moveOne(x, value)
			m.addOneProduct(sums[way].AsX(), x, weight)
		})
		for half := len(sums) / 2; half > 0; half /= 2 {
			for i := range half {
				m.add(sums[i].AsX(), sums[i].AsX(), sums[half+i].AsX())
			}
		}
		m.mul(x, sums[0].AsX(), scale)
		m.moveOne(m.element(intArg("out"), r), x)
	})
}

func sparseAdd(m *machine) {
	a, sum := m.vector().AsX(), m.vector().AsX()
	s, dst := newSparseRows(m), intArg("dst")
	upTo(arg("n"), 1, func(r reg.GPVirtual) {
		m.moveOne(a, m.element(intArg("a"), r))
		s.each(r, dst, func(_ int, value, cell operand.Mem) {
			m.moveOne(sum, cell)
			m.addOneProduct(sum, a, value)
			m.moveOne(cell, sum)
		})
	})
}
