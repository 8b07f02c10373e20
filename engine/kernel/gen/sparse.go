package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The fields of a kernel.cursor, in bytes.
const (
	cursorFrom = 8 * iota
	cursorNext
	cursorEnd
	cursorAhead
	cursorSize
)

func sparseForward(m *machine) {
	sparse(m, true, func(h []vector, value vector, w operand.Mem) {
		for v := range h {
			m.addProduct(h[v], value, w.Offset(v*m.bytes))
		}
	})
}

func sparseBackward(m *machine) {
	sparse(m, false, func(delta []vector, value vector, g operand.Mem) {
		sum := m.vector()
		for v := range delta {
			m.move(sum, g.Offset(v*m.bytes))
			m.addProduct(sum, value, delta[v])
			m.move(g.Offset(v*m.bytes), sum)
		}
	})
}

// sparse holds a stretch of each row of byRow in registers, and has meet bring
// it together with byColumn's row for each of its non-zeros below limit.
func sparse(m *machine, store bool, meet func(held []vector, value vector, other operand.Mem)) {
	columns, values := intArg("columns"), intArg("values")
	columnAt := func(j reg.GPVirtual) operand.Mem { return operand.Mem{Base: columns, Index: j, Scale: 4} }
	valueAt := func(j reg.GPVirtual) operand.Mem { return operand.Mem{Base: values, Index: j, Scale: uint8(m.size)} }
	across(m, "byColumnStride", []int{8, 4, 2, 1}, func(offset reg.GPVirtual, vectors int) {
		byRow, byColumn := shifted("byRow", offset), shifted("byColumn", offset)
		cursor := operand.Mem{Base: intArg("cursors")}
		upTo(arg("n"), 1, func(reg.GPVirtual) {
			j := copyOf(cursor.Offset(cursorAhead))
			build.PREFETCHT1(columnAt(j))
			build.PREFETCHT1(valueAt(j))

			held, value, column := m.loadAll(byRow, vectors), m.vector(), build.GP64()
			build.MOVQ(cursor.Offset(cursorFrom), j)
			top, done := label("nonzero"), label("done")
			place(top)
			build.CMPQ(j, cursor.Offset(cursorEnd))
			build.JGE(done)
			build.MOVLQSX(columnAt(j), column)
			build.CMPQ(column, arg("limit"))
			build.JGE(done)
			build.IMULQ(arg("byColumnStride"), column)
			build.ADDQ(byColumn, column)
			m.spread(value, valueAt(j))
			meet(held, value, operand.Mem{Base: column})
			build.INCQ(j)
			build.JMP(top)
			place(done)

			build.MOVQ(j, cursor.Offset(cursorNext))
			for v := range held {
				if store {
					m.move(operand.Mem{Base: byRow, Disp: v * m.bytes}, held[v])
				}
			}
			build.ADDQ(arg("byRowStride"), byRow)
			build.ADDQ(imm(cursorSize), cursor.Base)
		})
	})
}
