package kernel

import (
	"slices"
	"unsafe"
)

// Level is a set of kernels. Its value is its vector's width in bytes.
type Level int

// The levels, slowest first. Their results differ by rounding.
const (
	Plain  Level = 0
	AVX2   Level = 32
	AVX512 Level = 64
)

func (l Level) String() string {
	return map[Level]string{Plain: "plain", AVX2: "avx2", AVX512: "avx512"}[l]
}

var level = slices.Max(Levels())

// Current is the level in use: the processor's best, unless [Use] was called.
func Current() Level { return level }

// Use selects one of [Levels]. No kernel may be running.
func Use(l Level) { level = l }

// variant tells an assembly kernel which of its four bodies to run.
func variant[T Float]() int { return int(level) + Size[T]() }

func first[E any](s []E) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

func bytesOf[T Float](s []T) int { return len(s) * Size[T]() }

func asBytes[E any](s []E) []byte { return unsafe.Slice(first(s), len(s)*int(unsafe.Sizeof(s[0]))) }
