package table

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// element is a little-endian number type. Its kind is NumPy's letter: 'u'
// unsigned, 'i' signed or 'f' floating.
type element struct {
	kind byte
	size int
}

var (
	uint8Element   = element{'u', 1}
	float16Element = element{'f', 2}
	float32Element = element{'f', 4}
	float64Element = element{'f', float64Bytes}
)

const float64Bytes = 8

var little = binary.LittleEndian

func (e element) isValid() bool {
	switch e.kind {
	case 'u', 'i':
		return e.size == 1 || e.size == 2 || e.size == 4 || e.size == 8
	case 'f':
		return e.size == 2 || e.size == 4 || e.size == 8
	}
	return false
}

// decode fills dst from the start of src.
func (e element) decode(dst []float64, src []byte) {
	switch e {
	case uint8Element:
		for i, b := range src[:len(dst)] {
			dst[i] = byteValues[b]
		}
	case float16Element:
		for i := range dst {
			dst[i] = halfFloat(little.Uint16(src[2*i:]))
		}
	case float32Element:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(little.Uint32(src[4*i:])))
		}
	case float64Element:
		copyFloats(bytesOf(dst), src)
	default:
		unused := 64 - 8*e.size
		for i := range dst {
			var padded [8]byte
			copy(padded[:e.size], src[e.size*i:])
			if bits := little.Uint64(padded[:]); e.kind == 'u' {
				dst[i] = float64(bits)
			} else {
				dst[i] = float64(int64(bits) << unused >> unused)
			}
		}
	}
}

// bytesOf is the memory of some values. Each pass over a table of decimals decodes
// every cell, which this makes a plain copy.
func bytesOf(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), float64Bytes*len(values))
}

// copyFloats fills dst with float64s, between little-endian order and the machine's.
func copyFloats(dst, src []byte) {
	copy(dst, src[:len(dst)])
	if cpu.IsBigEndian {
		swapBytes(dst, float64Bytes)
	}
}

// byteValues turns a byte into a float faster than a conversion does.
var byteValues = func() (values [256]float64) {
	for i := range values {
		values[i] = float64(i)
	}
	return values
}()

// halfFloat decodes IEEE binary16.
func halfFloat(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// swapBytes turns big-endian numbers of a size into little-endian ones.
func swapBytes(cells []byte, size int) {
	if size > 1 {
		for cell := range slices.Chunk(cells, size) {
			slices.Reverse(cell)
		}
	}
}

// pack encodes values exactly, as bytes, float32s or float64s.
func pack(values []float64) (element, []byte) {
	if !slices.ContainsFunc(values, func(v float64) bool { return byteValues[byte(v)] != v }) {
		cells := make([]byte, len(values))
		for i, v := range values {
			cells[i] = byte(v)
		}
		return uint8Element, cells
	}
	if !slices.ContainsFunc(values, func(v float64) bool { return float64(float32(v)) != v && !math.IsNaN(v) }) {
		cells := make([]byte, 4*len(values))
		for i, v := range values {
			little.PutUint32(cells[4*i:], math.Float32bits(float32(v)))
		}
		return float32Element, cells
	}
	cells := make([]byte, float64Bytes*len(values))
	copyFloats(cells, bytesOf(values))
	return float64Element, cells
}
