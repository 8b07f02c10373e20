package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A machine is a vector width and a precision. Its methods hide the
// difference, and take their destination first, as an equation does.
type machine struct {
	bytes int // in a vector
	size  int // of an element
	used  int // vector registers
}

type (
	op     = operand.Op
	vector = reg.VecPhysical
)

func (m *machine) wide() bool { return m.bytes == 64 }

func byPrecision[V any](m *machine, single, double V) V {
	if m.size == 4 {
		return single
	}
	return double
}

func byWidth[V any](m *machine, avx2, avx512 V) V {
	if m.wide() {
		return avx512
	}
	return avx2
}

// vector hands out the next register. Avo's allocator is not used, as it may
// pick one that AVX2 lacks.
func (m *machine) vector() vector {
	if m.used == m.bytes/2 {
		panic("out of vector registers")
	}
	m.used++
	return reg.Vector.Lookup(reg.Index(m.used-1), byWidth(m, reg.S256, reg.S512)).(vector)
}

func (m *machine) vectors(n int) []vector {
	all := make([]vector, n)
	for i := range all {
		all[i] = m.vector()
	}
	return all
}

// scoped frees the registers that body takes.
func (m *machine) scoped(body func()) {
	used := m.used
	body()
	m.used = used
}

// tile returns rows × cols accumulators, all zero.
func (m *machine) tile(rows, cols int) [][]vector {
	tile := make([][]vector, rows)
	for i := range tile {
		tile[i] = m.vectors(cols)
		for _, v := range tile[i] {
			m.clear(v)
		}
	}
	return tile
}

func (m *machine) clear(v vector)    { build.VXORPS(v.AsX(), v.AsX(), v.AsX()) }
func (m *machine) move(dst, src op)  { build.VMOVUPS(src, dst) }
func (m *machine) and(dst, a, b op)  { build.VANDPS(b, a, dst) }
func (m *machine) add(dst, a, b op)  { byPrecision(m, build.VADDPS, build.VADDPD)(b, a, dst) }
func (m *machine) sub(dst, a, b op)  { byPrecision(m, build.VSUBPS, build.VSUBPD)(b, a, dst) }
func (m *machine) mul(dst, a, b op)  { byPrecision(m, build.VMULPS, build.VMULPD)(b, a, dst) }
func (m *machine) div(dst, a, b op)  { byPrecision(m, build.VDIVPS, build.VDIVPD)(b, a, dst) }
func (m *machine) sqrt(dst, a op)    { byPrecision(m, build.VSQRTPS, build.VSQRTPD)(a, dst) }
func (m *machine) spread(dst, at op) { byPrecision(m, build.VBROADCASTSS, build.VBROADCASTSD)(at, dst) }

// max and min give b if either is NaN.
func (m *machine) max(dst, a, b op) { byPrecision(m, build.VMAXPS, build.VMAXPD)(b, a, dst) }
func (m *machine) min(dst, a, b op) { byPrecision(m, build.VMINPS, build.VMINPD)(b, a, dst) }

// addProduct is dst += a·b, and subProduct dst −= a·b.
func (m *machine) addProduct(dst, a, b op) {
	byPrecision(m, build.VFMADD231PS, build.VFMADD231PD)(b, a, dst)
}

func (m *machine) subProduct(dst, a, b op) {
	byPrecision(m, build.VFNMADD231PS, build.VFNMADD231PD)(b, a, dst)
}

// horner is dst = dst·x + c.
func (m *machine) horner(dst, x, c op) {
	byPrecision(m, build.VFMADD213PS, build.VFMADD213PD)(c, x, dst)
}

// zeroUnlessAbove clears the elements of v where a ≤ b. It may overwrite a.
func (m *machine) zeroUnlessAbove(v, a vector, b op) {
	const notLessOrEqual = operand.U8(6)
	compare := byPrecision(m, build.VCMPPS, build.VCMPPD)
	if m.wide() {
		compare(notLessOrEqual, b, a, reg.K1)
		byPrecision(m, build.VMOVUPS_Z, build.VMOVUPD_Z)(v, reg.K1, v)
		return
	}
	compare(notLessOrEqual, b, a, a)
	m.and(v, v, a)
}

// scalar fills a register with a float64 parameter.
func (m *machine) scalar(name string) vector {
	v := m.vector()
	build.VMOVSD(arg(name), v.AsX())
	if m.size == 4 {
		build.VCVTSD2SS(v.AsX(), v.AsX(), v.AsX())
	}
	m.spread(v, v.AsX())
	return v
}

func (m *machine) load(at op) vector {
	v := m.vector()
	m.move(v, at)
	return v
}

func (m *machine) loadAll(from reg.Register, n int) []vector {
	all := make([]vector, n)
	for i := range all {
		all[i] = m.load(operand.Mem{Base: from, Disp: i * m.bytes})
	}
	return all
}

// constant is a vector of x in memory.
func (m *machine) constant(x float64) operand.Mem {
	return pattern(byPrecision(m, uint64(math.Float32bits(float32(x)))*(1<<32+1), math.Float64bits(x)))
}

var patterns = map[uint64]operand.Mem{}

func pattern(bits uint64) operand.Mem {
	if _, ok := patterns[bits]; !ok {
		patterns[bits] = build.GLOBL(fmt.Sprintf("bits%016x", bits), build.RODATA|build.NOPTR)
		for offset := 0; offset < 64; offset += 8 {
			build.DATA(offset, operand.U64(bits))
		}
	}
	return patterns[bits]
}
