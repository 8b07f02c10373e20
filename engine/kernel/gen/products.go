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
	inGroups(arg("m"), byWidth(m, 3, 5), func(aRows int) {
		done := build.AllocLocal(8) // of b's rows
		left := build.AllocLocal(8)
		build.MOVQ(imm(0), done)
		build.MOVQ(intArg("n"), left)
		for _, bRows := range []int{4, 1} {
			while(left, bRows, func() {
				m.scoped(func() { dotsTile(m, aRows, bRows, done, aheadAt) })
				build.ADDQ(imm(bRows), done)
			})
		}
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
		storeSums(m, out.row(i), row, y)
	}
}

// storeSums writes the sum of each vector's elements, side by side.
func storeSums(m *machine, to operand.Mem, v []vector, scratch vector) {
	// pair leaves in a the sums of a's and b's neighbours, interleaved.
	pair := func(a, b vector, low, high func(...op)) {
		high(b, a, scratch)
		low(b, a, a)
		m.add(a, a, scratch)
	}
	fold := func(a vector) op {
		if m.wide() {
			build.VEXTRACTF64X4(operand.U8(1), a, scratch.AsY())
			m.add(a.AsY(), a.AsY(), scratch.AsY())
			build.VEXTRACTF32X4(operand.U8(1), a.AsY(), scratch.AsX())
		} else {
			build.VEXTRACTF128(operand.U8(1), a, scratch.AsX())
		}
		m.add(a.AsX(), a.AsX(), scratch.AsX())
		return a.AsX()
	}
	switch {
	case len(v) == 1:
		x := fold(v[0])
		build.VUNPCKHPD(x, x, scratch.AsX())
		m.add(x, x, scratch.AsX())
		if m.size == 4 {
			build.VMOVSHDUP(x, scratch.AsX())
			m.add(x, x, scratch.AsX())
		}
		byPrecision(m, build.VMOVSS, build.VMOVSD)(x, to)
	case m.size == 4:
		pair(v[0], v[1], build.VUNPCKLPS, build.VUNPCKHPS)
		pair(v[2], v[3], build.VUNPCKLPS, build.VUNPCKHPS)
		pair(v[0], v[2], build.VUNPCKLPD, build.VUNPCKHPD)
		m.move(to, fold(v[0]))
	default:
		for j := 0; j < len(v); j += 2 {
			pair(v[j], v[j+1], build.VUNPCKLPD, build.VUNPCKHPD)
			m.move(to.Offset(8*j), fold(v[j]))
		}
	}
}

// across covers the width in tiles of the given numbers of vectors.
func across(m *machine, sizes []int, tile func(column reg.GPVirtual, vectors int)) {
	column, left := zero(), intArg("width")
	for _, vectors := range sizes {
		while(left, vectors*m.bytes, func() {
			m.scoped(func() { tile(column, vectors) })
			build.ADDQ(imm(vectors*m.bytes), column)
		})
	}
}

func shifted(name string, by reg.GPVirtual) reg.GPVirtual {
	pointer := intArg(name)
	build.ADDQ(by, pointer)
	return pointer
}

// combine keeps a tile of c in registers while all the rows of b pass by.
func combine(m *machine) {
	growth := m.scalar("growth")
	inGroups(arg("m"), 5, func(cRows int) {
		sizes := byWidth(m, []int{2}, []int{4, 3, 2, 1})
		if cRows <= 2 { // wider tiles, or each sum would wait for itself
			sizes = byWidth(m, []int{8 / cRows, 2}, []int{8, 4, 3, 2, 1})
		}
		across(m, sizes, func(column reg.GPVirtual, vectors int) { combineTile(m, cRows, vectors, column, growth) })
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
		each(func(cell operand.Mem, sum vector) {
			old := weight
			m.move(old, cell)
			m.addProduct(sum, growth, old)
			m.add(sum, sum, old)
		})
	})
	each(func(cell operand.Mem, sum vector) { m.move(cell, sum) })
}

// scatter keeps a stretch of x in registers while the rows of c pass by.
func scatter(m *machine) {
	across(m, []int{8, 4, 2, 1}, func(column reg.GPVirtual, vectors int) {
		x, from := m.vectors(vectors), shifted("x", column)
		for v := range x {
			m.move(x[v], operand.Mem{Base: from, Disp: v * m.bytes})
		}
		weight, sum := m.vector(), m.vector()
		a, c, rows := intArg("a"), shifted("c", column), intArg("rows")
		upTo(arg("n"), 1, func(j reg.GPVirtual) {
			row := operand.Mem{Base: rowAddress(operand.Mem{Base: rows, Index: j, Scale: 4}, c, arg("cStride"))}
			m.spread(weight, operand.Mem{Base: a, Index: j, Scale: uint8(m.size)})
			for v := range x {
				m.move(sum, row.Offset(v*m.bytes))
				m.addProduct(sum, weight, x[v])
				m.move(row.Offset(v*m.bytes), sum)
			}
		})
	})
}
