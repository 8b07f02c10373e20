package dataset

import (
	"io"

	"descent/engine/dataset/table"
)

// readIDX reads a trusted, unzipped IDX file of unsigned bytes.
func readIDX(r io.Reader) (dims []int, data []byte, err error) { return table.ReadIDXBytes(r) }
