package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"codeberg.org/sbinet/npyio/npy"
)

var (
	numpyType    = regexp.MustCompile(`^'([<>|=]?)([biufSU])([1-9]\d{0,3})'$`)
	errNPYHeader = errors.New("the NumPy header is damaged")
)

// readNPYHeader leaves r at the first cell. The cells aren't left to npyio,
// which allocates whatever a header claims and can't be cancelled.
func readNPYHeader(r *bufio.Reader) (a array, err error) {
	// npyio trusts the header's length, and panics on some malformed ones.
	start, err := r.Peek(12)
	if err != nil {
		return a, err
	}
	if start[6] > 1 && little.Uint32(start[8:]) > 1<<20 {
		return a, errNPYHeader
	}
	defer func() {
		if recover() != nil {
			err = errNPYHeader
			if _, end := r.Peek(1); end != nil {
				err = end
			}
		}
	}()
	reader, err := npy.NewReader(r)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return a, err
	} else if err != nil {
		return a, fmt.Errorf("%w (%.80s)", errNPYHeader, err.Error())
	}
	descr := reader.Header.Descr
	a = array{shape: descr.Shape, fortran: descr.Fortran}
	if parts := numpyType.FindStringSubmatch(descr.Type); parts != nil {
		size, _ := strconv.Atoi(parts[3])
		a.element, a.bigEndian = element{parts[2][0], size}, parts[1] == ">"
	}
	switch a.element.kind {
	case 'b':
		a.element.kind = 'u'
	case 'U':
		a.element.size *= 4
		fallthrough
	case 'S':
		return a, nil
	}
	if !a.element.isValid() {
		return a, fmt.Errorf("arrays of type %.40s aren't read; save it with astype(float) or astype(str)", descr.Type)
	}
	return a, nil
}

func (t *Table) readNPY(r *bufio.Reader) error {
	t.Format = NumPy
	a, err := readNPYHeader(r)
	if err != nil {
		return err
	}
	return t.readArray(r, a)
}
