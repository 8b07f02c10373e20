package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// A shuffle deals two vectors' elements into a low and a high half, whose sum
// has half as many parts of each.
type shuffle struct{ low, high func(b, a, dst op) }

// shuffles lists the rounds that take whole vectors down to single elements.
func (m *machine) shuffles() (rounds []shuffle) {
	plain := func(instruction func(...op)) func(b, a, dst op) {
		return func(b, a, dst op) { instruction(b, a, dst) }
	}
	if m.size == 4 {
		rounds = append(rounds, shuffle{plain(build.VUNPCKLPS), plain(build.VUNPCKHPS)})
	}
	rounds = append(rounds, shuffle{plain(build.VUNPCKLPD), plain(build.VUNPCKHPD)})
	quarters := func(pick256, pick512 operand.U8) func(b, a, dst op) {
		return func(b, a, dst op) {
			if m.wide() {
				build.VSHUFF32X4(pick512, b, a, dst)
			} else {
				build.VPERM2F128(pick256, b, a, dst)
			}
		}
	}
	for range m.bytes / 32 {
		rounds = append(rounds, shuffle{quarters(0x20, 0x88), quarters(0x31, 0xdd)})
	}
	return rounds
}

// sumEach overwrites v, and returns a vector whose element i is the sum of
// v[i]'s. With too few rounds for that, each 16 bytes holds a part of the sums.
func (m *machine) sumEach(v []vector, scratch vector, rounds int) vector {
	for _, round := range m.shuffles()[:rounds] {
		var halved []vector
		for i := 0; i < len(v); i += 2 {
			a, b := v[i], v[min(i+1, len(v)-1)]
			round.high(b, a, scratch)
			round.low(b, a, a)
			m.add(a, a, scratch)
			halved = append(halved, a)
		}
		v = halved
	}
	return v[0]
}

// swap exchanges neighbouring runs of so many bytes.
func (m *machine) swap(dst, src vector, bytes int) {
	switch {
	case bytes < 16:
		build.VPERMILPS(map[int]operand.U8{4: 0xb1, 8: 0x4e}[bytes], src, dst)
	case m.wide():
		build.VSHUFF32X4(map[int]operand.U8{16: 0xb1, 32: 0x4e}[bytes], src, src, dst)
	default:
		build.VPERM2F128(operand.U8(1), src, src, dst)
	}
}

// storeSums writes the sum of each vector's elements, side by side.
func (m *machine) storeSums(to operand.Mem, v []vector, scratch vector) {
	perStore := 16 / m.size
	for i := 0; i < len(v); i += perStore {
		parts := m.sumEach(v[i:min(i+perStore, len(v))], scratch, perStore/2)
		if m.wide() {
			build.VEXTRACTF64X4(operand.U8(1), parts, scratch.AsY())
			m.add(parts.AsY(), parts.AsY(), scratch.AsY())
			build.VEXTRACTF32X4(operand.U8(1), parts.AsY(), scratch.AsX())
		} else {
			build.VEXTRACTF128(operand.U8(1), parts, scratch.AsX())
		}
		m.add(parts.AsX(), parts.AsX(), scratch.AsX())
		if len(v) == 1 {
			byPrecision(m, build.VMOVSS, build.VMOVSD)(parts.AsX(), to)
		} else {
			m.move(to.Offset(i*m.size), parts.AsX())
		}
	}
}
