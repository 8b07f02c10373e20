// Package kernel holds the few loops in which training spends its time. Each
// has a plain Go form, which defines it, and generated AVX2 and AVX-512 forms.
//
// Kernels work on whole 64-byte lines, so every length and stride given to
// them is a multiple of [Lanes]. The assembly checks no bounds.
package kernel

import "unsafe"

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel

// Float is a precision that a race can run in.
type Float interface{ float32 | float64 }

const lineBytes = 64

// Size is the number of bytes in a T.
func Size[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// Lanes is the number of Ts in a cache line, which is also the widest vector.
func Lanes[T Float]() int { return lineBytes / Size[T]() }

// Pad rounds n up to whole lines.
func Pad[T Float](n int) int { return (n + Lanes[T]() - 1) &^ (Lanes[T]() - 1) }

// Alloc returns n zeros that start on a line.
func Alloc[T Float](n int) []T {
	buf := make([]T, n+Lanes[T]())
	skip := int(-uintptr(unsafe.Pointer(&buf[0]))%lineBytes) / Size[T]()
	adviseHugePages(asBytes(buf))
	return buf[skip : skip+n : skip+n]
}

// Matrix is dense and row-major. Each row is padded with zeros to Stride.
type Matrix[T Float] struct {
	Data   []T
	Rows   int
	Stride int
}

// NewMatrix returns a matrix of zeros with room for cols columns.
func NewMatrix[T Float](rows, cols int) Matrix[T] {
	stride := Pad[T](cols)
	return Matrix[T]{Data: Alloc[T](rows * stride), Rows: rows, Stride: stride}
}

// Row is row i with its padding.
func (m *Matrix[T]) Row(i int) []T { return m.Data[i*m.Stride : (i+1)*m.Stride] }

// Sequence returns the row numbers 0, 1, … n−1.
func Sequence(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}
