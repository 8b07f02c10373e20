package table

import (
	"fmt"

	"descent/engine/memory"

	"github.com/dustin/go-humanize"
)

// MaxColumns bounds a file's columns, and the features made from them.
const MaxColumns = 2_000_000

const (
	maxRows       = 500_000_000
	maxCells      = 10_000_000_000
	maxDimensions = 32
	maxLineBytes  = 64 << 20
	// A window is how far back packed data may refer. Its memory is taken at once,
	// on the file's word. No numbered level of xz or zstd has a larger one.
	maxWindowBytes = 128 << 20
)

func checkShape(rows, columns int) error {
	switch {
	case rows > maxRows:
		return pastLimit("rows", maxRows)
	case columns > MaxColumns:
		return pastLimit("columns", MaxColumns)
	case int64(rows)*int64(columns) > maxCells:
		return pastLimit("cells", maxCells)
	}
	return nil
}

func pastLimit(what string, limit int64) error {
	return fmt.Errorf("too many %s: the limit is %s", what, humanize.Comma(limit))
}

// CheckMemory refuses a size past the memory that the program may use.
func CheckMemory(what string, bytes int64) error {
	// A negative size has overflowed, and becomes a huge one here.
	return memoryLimit().Check(what, float64(uint64(bytes)))
}

var memoryLimit = memory.Tightest
