package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// The header is a Python dictionary, whose keys may come in any order.
var (
	npyDescr = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([-\dL,\s]*)\)`)
	npyType  = regexp.MustCompile(`^([<>|=]?)(?:([biufSU])([1-9]\d{0,3})|(\?|\w+))$`)

	// npyTypeNames are the other spellings of types that NumPy accepts.
	npyTypeNames = map[string]element{
		"?": {'u', 1}, "bool": {'u', 1}, "e": {'f', 2}, "f": {'f', 4}, "d": {'f', 8},
		"b": {'i', 1}, "h": {'i', 2}, "i": {'i', 4}, "l": {'i', 8}, "q": {'i', 8},
		"B": {'u', 1}, "H": {'u', 2}, "I": {'u', 4}, "L": {'u', 8}, "Q": {'u', 8},
		"float16": {'f', 2}, "float32": {'f', 4}, "float64": {'f', 8},
		"int8": {'i', 1}, "int16": {'i', 2}, "int32": {'i', 4}, "int64": {'i', 8},
		"uint8": {'u', 1}, "uint16": {'u', 2}, "uint32": {'u', 4}, "uint64": {'u', 8},
	}

	errNPYHeader = errors.New("the NumPy header is damaged")
)

// readNPYDictionary reads the magic string, the version, a length and that much text.
func readNPYDictionary(r io.Reader) (string, error) {
	const versionAt, maxLength = len("\x93NUMPY"), 1 << 20
	var start [versionAt + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return "", err
	}
	var length [4]byte
	lengthBytes := length[:]
	if start[versionAt] == 1 {
		lengthBytes = length[:2]
	}
	if _, err := io.ReadFull(r, lengthBytes); err != nil {
		return "", err
	}
	if little.Uint32(length[:]) > maxLength {
		return "", errNPYHeader
	}
	text, err := readBytes(r, int(little.Uint32(length[:])))
	return string(text), err
}

// readNPYHeader leaves r at the first cell.
func readNPYHeader(r io.Reader) (a array, err error) {
	text, err := readNPYDictionary(r)
	if err != nil {
		return a, err
	}
	descr, order, shape := npyDescr.FindStringSubmatch(text), npyOrder.FindStringSubmatch(text), npyShape.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil || !strings.Contains(text, "}") {
		return a, errNPYHeader
	}
	a.fortran = order[1] == "True"
	for size := range strings.FieldsSeq(strings.NewReplacer(",", " ", "L", " ").Replace(shape[1])) {
		n, err := strconv.ParseInt(size, 10, 64)
		if err != nil {
			return a, errNPYHeader
		}
		a.shape = append(a.shape, int(n))
	}
	if descr[1] == "" {
		return a, errors.New("structured arrays aren't read; save a plain array, or save the table as CSV or Parquet")
	}
	if parts := npyType.FindStringSubmatch(descr[1]); parts != nil {
		a.element, a.bigEndian = npyTypeNames[parts[4]], parts[1] == ">"
		if size, err := strconv.Atoi(parts[3]); err == nil {
			a.element = element{parts[2][0], size}
		}
	}
	switch a.element.kind {
	case 'b':
		a.element.kind = 'u'
	case 'U':
		a.element.size *= utf32Bytes
		return a, nil
	case 'S':
		return a, nil
	}
	if !a.element.isValid() {
		return a, fmt.Errorf("arrays of type '%.40s' aren't read; save it with astype(float) or astype(str)", descr[1])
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

// NumPyHeader is that of version 1.0 of the .npy format, padded to 128 bytes. The
// kind and the shape are written as in Python: "<f8" and "(3, 2)".
func NumPyHeader(kind, shape string) string {
	const magic, length = "\x93NUMPY\x01\x00", 118
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", kind, shape)
	return magic + string([]byte{length, 0}) + text + strings.Repeat(" ", length-1-len(text)) + "\n"
}
