package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// leastSums is how many sums keep both multipliers busy with some to spare.
const leastSums = 12

// addScaled is sums[v] += (the number at a)·b[v].
func (m *machine) addScaled(sums []vector, a operand.Mem, b []vector, scratch vector) {
	if m.wide() && len(sums) == 1 { // AVX-512 can spread a number as it multiplies
		byPrecision(m, build.VFMADD231PS_BCST, build.VFMADD231PD_BCST)(a, b[0], sums[0])
		return
	}
	m.spread(scratch, a)
	for v := range sums {
		m.addProduct(sums[v], scratch, b[v])
	}
}

// storeTile writes a tile to cell(i, v), or if the parameter keep is set adds it.
func (m *machine) storeTile(tile [][]vector, canKeep bool, cell func(i, v int) operand.Mem) {
	each := func(do func(sum vector, cell operand.Mem)) {
		for i := range tile {
			for v, sum := range tile[i] {
				do(sum, cell(i, v))
			}
		}
	}
	if canKeep {
		unlessZero(arg("keep"), func() { each(func(sum vector, cell operand.Mem) { m.add(sum, sum, cell) }) })
	}
	each(func(sum vector, cell operand.Mem) { m.move(cell, sum) })
}

func (m *machine) tileWidths() []int { return byWidth(m, []int{2}, []int{4, 3, 2, 1}) }

// mostTileRows is as many rows of so many vectors as there are registers for.
func (m *machine) mostTileRows(vectors int) int { return byWidth(m, 12, 24) / vectors }

// project keeps a tile of z in registers while all the rows of w pass by.
func project(m *machine) {
	across(m, "width", m.tileWidths(), func(column reg.GPVirtual, vectors int) {
		numbers, z, w := counter(arg("rows")), counter(shifted("z", column)), counter(shifted("w", column))
		inGroups(counter(arg("n")), []int{min(8, m.mostTileRows(vectors)), 4, 2, 1}, func(rows int) {
			m.scoped(func() { projectTile(m, rows, vectors, numbers, z, w) })
			build.ADDQ(imm(4*rows), numbers)
			advance(z, arg("zStride"), rows)
		})
	})
}

// projectTile deals the inputs among several copies of a small tile, as each sum
// would otherwise wait for itself.
func projectTile(m *machine, rows, vectors int, numbers, z, firstWeights operand.Mem) {
	ways := min(4, max(1, byWidth(m, leastSums, 16)/(rows*vectors)))
	x, list := make([]reg.GPVirtual, rows), copyOf(numbers)
	for r := range x {
		x[r] = rowAddress(operand.Mem{Base: list, Disp: 4 * r}, arg("x"), arg("xStride"))
	}
	tiles := make([][][]vector, ways)
	for way := range tiles {
		tiles[way] = m.tile(rows, vectors)
	}
	w, weights, scratch := copyOf(firstWeights), m.vectors(vectors), m.vector()
	input, end, width := zero(), intArg("inputs"), intArg("width")
	takeInputs := func(count int) {
		whileBelow(input, end, count, func() {
			for way, tile := range tiles[:count] {
				for v := range weights {
					m.move(weights[v], operand.Mem{Base: w, Disp: v * m.bytes})
				}
				build.ADDQ(width, w)
				for r := range x {
					m.addScaled(tile[r], operand.Mem{Base: x[r], Index: input, Scale: uint8(m.size), Disp: way * m.size}, weights, scratch)
				}
			}
		})
	}
	if ways > 1 {
		build.SUBQ(imm(ways-1), end)
		takeInputs(ways)
		build.ADDQ(imm(ways-1), end)
	}
	takeInputs(1)
	for _, tile := range tiles[1:] {
		for r := range tile {
			for v, sum := range tile[r] {
				m.add(tiles[0][r][v], tiles[0][r][v], sum)
			}
		}
	}
	out := newStrided(z, arg("zStride"), rows)
	m.storeTile(tiles[0], false, func(r, v int) operand.Mem { return out.row(r).Offset(v * m.bytes) })
}

// accumulate keeps a tile of g in registers while all the rows of x pass by.
func accumulate(m *machine) {
	across(m, "width", m.tileWidths(), func(column reg.GPVirtual, vectors int) {
		x, g := copyOf(arg("x")), counter(shifted("grad", column))
		inEvenGroups(counter(arg("inputs")), m.mostTileRows(vectors), func(inputs int) {
			m.scoped(func() { accumulateTile(m, inputs, vectors, x, shifted("delta", column), g) })
			build.ADDQ(imm(inputs*m.size), x)
			advance(g, arg("width"), inputs)
		})
	})
}

func accumulateTile(m *machine, inputs, vectors int, x, delta reg.GPVirtual, g operand.Mem) {
	sums, slopes, scratch := m.tile(inputs, vectors), m.vectors(vectors), m.vector()
	rows, ahead, stride := intArg("rows"), intArg("ahead"), intArg("xStride")
	// With one vector a row, loads are the limit, so each brings two inputs side by side.
	// One sum gets them times the slopes, and another times the slopes swapped in pairs.
	var paired int
	var swapped vector
	if m.wide() && vectors == 1 {
		paired, swapped = inputs&^1, m.vector()
	}
	deltaStride := intArg("deltaStride")
	upTo(intArg("n"), 1, func(r reg.GPVirtual) {
		row := rowAddress(operand.Mem{Base: rows, Index: r, Scale: 4}, x, stride)
		next := rowAddress(operand.Mem{Base: ahead, Index: r, Scale: 4}, x, stride)
		for offset := (inputs - 1) * m.size; offset >= 0; offset -= 64 {
			build.PREFETCHT0(operand.Mem{Base: next, Disp: offset})
		}
		for v := range slopes {
			m.move(slopes[v], operand.Mem{Base: delta, Disp: v * m.bytes})
		}
		build.ADDQ(deltaStride, delta)
		if paired > 0 {
			m.swap(swapped, slopes[0], m.size)
		}
		for j := 0; j < paired; j += 2 {
			byPrecision(m, func(ops ...op) { build.VBROADCASTSD(ops...) }, build.VBROADCASTF32X4)(operand.Mem{Base: row, Disp: j * m.size}, scratch)
			m.addProduct(sums[j][0], scratch, slopes[0])
			m.addProduct(sums[j+1][0], scratch, swapped)
		}
		for j := paired; j < inputs; j++ {
			m.addScaled(sums[j], operand.Mem{Base: row, Disp: j * m.size}, slopes, scratch)
		}
	})
	if paired > 0 {
		odd := build.GP32()
		build.MOVL(operand.U32(0xaaaa), odd)
		build.KMOVW(odd, reg.K1)
	}
	for j := 0; j < paired; j += 2 {
		blend := byPrecision(m, build.VBLENDMPS, build.VBLENDMPD)
		m.swap(swapped, sums[j+1][0], m.size)
		blend(sums[j][0], swapped, reg.K1, sums[j+1][0])
		blend(swapped, sums[j][0], reg.K1, sums[j][0])
	}
	out := newStrided(g, arg("width"), inputs)
	m.storeTile(sums, true, func(j, v int) operand.Mem { return out.row(j).Offset(v * m.bytes) })
}
