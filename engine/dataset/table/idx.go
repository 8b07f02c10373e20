package table

import (
	"encoding/binary"
	"io"
	"math"
)

var idxElements = map[byte]element{
	0x08: {'u', 1}, 0x09: {'i', 1}, 0x0b: {'i', 2}, 0x0c: {'i', 4}, 0x0d: {'f', 4}, 0x0e: {'f', 8},
}

// readIDXHeader reads two zeros, the element's code, the number of dimensions and their sizes.
func readIDXHeader(r io.Reader) (array, error) {
	var magic [4]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return array{}, err
	}
	a := array{element: idxElements[magic[2]], bigEndian: true}
	if magic[0] != 0 || magic[1] != 0 || !a.element.isValid() {
		return a, errUnknownFormat
	}
	sizes := make([]uint32, magic[3])
	err := binary.Read(r, binary.BigEndian, sizes)
	for _, n := range sizes {
		a.shape = append(a.shape, int(min(n, math.MaxInt32)))
	}
	return a, err
}

func (t *Table) readIDX(r io.Reader) error {
	t.Format = IDX
	a, err := readIDXHeader(r)
	if err != nil {
		return err
	}
	return t.readArray(r, a)
}
