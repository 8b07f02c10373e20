package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func at(base, offset reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: offset, Scale: 1}
}

// dots takes a's rows in groups, and meets each group with b's rows in fours.
func dots(m *machine) {
	aheadAt := zero() // in 65536ths of a place in ahead
	inGroups(arg("m"), downFrom(byWidth(m, 3, 5)), func(aRows int) {
		done := build.AllocLocal(8) // of b's rows
		left := build.AllocLocal(8)
		build.MOVQ(imm(0), done)
		build.MOVQ(intArg("n"), left)
		inGroups(left, []int{4, 1}, func(bRows int) {
			m.scoped(func() { dotsTile(m, aRows, bRows, done, aheadAt) })
			build.ADDQ(imm(bRows), done)
		})
		advance(arg("a"), arg("aStride"), aRows)
		advance(arg("out"), arg("outStride"), aRows)
	})
}

func dotsTile(m *machine, aRows, bRows int, done operand.Mem, aheadAt reg.GPVirtual) {
	var b, ahead []reg.GPVirtual
	numbers := operand.Mem{Base: intArg("rows"), Index: copyOf(done), Scale: 4}
	for j := range bRows {
		b = append(b, rowAddress(numbers.Offset(4*j), arg("b"), arg("bStride")))
	}
	list := intArg("ahead")
	for range bRows {
		i := copyOf(aheadAt)
		build.SHRQ(operand.U8(16), i)
		ahead = append(ahead, rowAddress(operand.Mem{Base: list, Index: i, Scale: 4}, arg("b"), arg("bStride")))
		build.ADDQ(arg("aheadStep"), aheadAt)
	}

	sums := m.tile(aRows, bRows)
	a := newStrided(arg("a"), arg("aStride"), aRows)
	x, y := m.vectors(aRows), m.vector()
	upTo(arg("width"), 64, func(line reg.GPVirtual) {
		for offset := 0; offset < 64; offset += m.bytes {
			for i := range x {
				m.move(x[i], a.row(i).Offset(offset))
			}
			for j := range b {
				m.move(y, at(b[j], line).Offset(offset))
				if offset == 0 {
					build.PREFETCHT0(at(ahead[j], line))
				}
				for i := range x {
					m.addProduct(sums[i][j], x[i], y)
				}
			}
		}
		a.move(imm(64))
	})

	first := build.GP64()
	build.LEAQ(operand.Mem{Base: intArg("out"), Index: copyOf(done), Scale: uint8(m.size)}, first)
	out := newStrided(first, arg("outStride"), aRows)
	for i, row := range sums {
		m.storeSums(out.row(i), row, y)
	}
}

// across covers the width in tiles of the given numbers of vectors.
func across(m *machine, width string, sizes []int, tile func(column reg.GPVirtual, vectors int)) {
	column, left := zero(), intArg(width)
	build.SHRQ(operand.U8(byWidth(m, 5, 6)), left)
	inGroups(left, sizes, func(vectors int) {
		m.scoped(func() { tile(column, vectors) })
		build.ADDQ(imm(vectors*m.bytes), column)
	})
}

func shifted(name string, by reg.GPVirtual) reg.GPVirtual {
	pointer := intArg(name)
	build.ADDQ(by, pointer)
	return pointer
}

// combine keeps a tile of c in registers while all the rows of b pass by.
func combine(m *machine) {
	growth := m.scalar("growth")
	inGroups(arg("m"), downFrom(5), func(cRows int) {
		sizes := byWidth(m, []int{2}, []int{4, 3, 2, 1})
		if cRows <= 2 { // wider tiles, or each sum would wait for itself
			sizes = byWidth(m, []int{8 / cRows, 2}, []int{8, 4, 3, 2, 1})
		}
		across(m, "width", sizes, func(column reg.GPVirtual, vectors int) { combineTile(m, cRows, vectors, column, growth) })
		advance(arg("a"), arg("aStride"), cRows)
		advance(arg("c"), arg("cStride"), cRows)
	})
}

func combineTile(m *machine, cRows, vectors int, column reg.GPVirtual, growth vector) {
	sums, weight := m.tile(cRows, vectors), m.vector()
	a := newStrided(arg("a"), arg("aStride"), cRows)
	b, rows := shifted("b", column), intArg("rows")
	upTo(arg("n"), 1, func(j reg.GPVirtual) {
		row := operand.Mem{Base: rowAddress(operand.Mem{Base: rows, Index: j, Scale: 4}, b, arg("bStride"))}
		x := make([]op, vectors)
		for v := range x {
			if x[v] = row.Offset(v * m.bytes); cRows > 1 {
				x[v] = m.load(x[v])
			}
		}
		for i := range sums {
			m.spread(weight, a.row(i))
			for v := range x {
				m.addProduct(sums[i][v], weight, x[v])
			}
		}
		a.move(arg("aStep"))
	})

	c := newStrided(shifted("c", column), arg("cStride"), cRows)
	each := func(do func(cell operand.Mem, sum vector)) {
		for i := range sums {
			for v, sum := range sums[i] {
				do(c.row(i).Offset(v*m.bytes), sum)
			}
		}
	}
	unlessZero(arg("keep"), func() {
		each(func(cell operand.Mem, sum vector) { m.addOld(sum, cell, growth, weight) })
	})
	each(func(cell operand.Mem, sum vector) { m.move(cell, sum) })
}

// addOld is sum += (1 + growth)·cell, the small part first.
func (m *machine) addOld(sum vector, cell operand.Mem, growth, scratch vector) {
	m.move(scratch, cell)
	m.addProduct(sum, growth, scratch)
	m.add(sum, sum, scratch)
}
