package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transpose takes squares of as many rows as a vector has elements.
func transpose(m *machine) {
	side := m.bytes / m.size
	rows, ahead, out := intArg("rows"), intArg("ahead"), intArg("out")
	upTo(arg("n"), side, func(first reg.GPVirtual) {
		x, cell := intArg("x"), build.GP64()
		build.LEAQ(m.element(out, first), cell)
		upTo(arg("xStride"), m.bytes, func(reg.GPVirtual) {
			m.scoped(func() {
				square := m.vectors(side)
				for r, v := range square {
					rowOf := func(list reg.GPVirtual) operand.Mem {
						return operand.Mem{Base: rowAddress(operand.Mem{Base: list, Index: first, Scale: 4, Disp: 4 * r}, x, arg("xStride"))}
					}
					m.move(v, rowOf(rows))
					build.PREFETCHT0(rowOf(ahead))
				}
				for _, v := range m.transposed(square) {
					m.move(operand.Mem{Base: cell}, v)
					build.ADDQ(arg("outStride"), cell)
				}
			})
			build.ADDQ(imm(m.bytes), x)
		})
	})
}

// transposed overwrites a square, and returns the registers that then hold its columns.
func (m *machine) transposed(square []vector) []vector {
	spare := m.vector()
	column := make([]int, len(square)) // that each register is on its way to
	for i, round := range m.shuffles() {
		bit := 1 << i
		if m.size == 4 && i < 2 { // the first round keeps pairs together, and the second parts them
			bit = 2 >> i
		}
		half := len(square) / 2
		next, nextColumn := make([]vector, len(square)), make([]int, len(square))
		for pair := range half {
			a, b := square[2*pair], square[2*pair+1]
			round.high(b, a, spare)
			round.low(b, a, a)
			next[pair], next[half+pair], spare = a, spare, b
			nextColumn[pair], nextColumn[half+pair] = column[2*pair], column[2*pair]+bit
		}
		square, column = next, nextColumn
	}
	columns := make([]vector, len(square))
	for i, v := range square {
		columns[column[i]] = v
	}
	return columns
}
