package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"
)

func npyFile(descr, fortran, shape string, cells any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	out, _ := binary.Append(append(little.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...), order, cells)
	return string(out)
}

// npzFile takes names and .npy files in turn.
func npzFile(arrays ...string) string {
	for i := 0; i < len(arrays); i += 2 {
		arrays[i] += ".npy"
	}
	return zipped(arrays...)
}

var (
	square = npyFile("<f8", "False", "2, 2", []float64{0.1, 2, 3, 4})
	vector = npyFile("|b1", "False", "2,", []bool{true, false})

	arrays = []struct{ name, content, want string }{
		{"float64", square, " | 0.1,2 | 3,4"},
		{"big-endian", npyFile(">i2", "False", "1, 2", []int16{-300, 7}), " | -300,7"},
		{"int64", npyFile("<i8", "False", "2,", []int64{-1, 1 << 40}), " | -1 | 1.099511627776e+12"},
		{"uint32", npyFile("<u4", "False", "1,", []uint32{math.MaxUint32}), " | 4.294967295e+09"},
		{"float16", npyFile("<f2", "False", "3,", []uint16{0xc100, 1, 0x7e00}), " | -2.5 | 5.960464477539063e-08 | NaN"},
		{"Fortran", npyFile("<f4", "True", "2, 2, 2", []float32{0, 4, 2, 6, 1, 5, 3, 7}), " | 0,1,2,3 | 4,5,6,7"},
		{"another header", "\x93NUMPY\x01\x00\x37\x00" + `{"shape":(2L,),"fortran_order":False,"descr":"uint8"}  ` + "\x07\x09", " | 7 | 9"},
		{"strings", npyFile("<U2", "False", "2,", []rune{'é', 0, 'n', 'o'}), " | <é> | <no>"},
		{"npz by name", npzFile("y", vector, "w", vector, "X", square), " | 0.1,2 | 3,4 => y | 1 | 0"},
		{"npz by shape", npzFile("arr_0", vector, "arr_1", square), " | 0.1,2 | 3,4 => arr_0 | 1 | 0"},
		{"IDX", gzipped("\x00\x00\x08\x03\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02\x01\x02\x03\xff"), " | 1,2 | 3,255"},
		{"IDX floats", "\x00\x00\x0d\x01\x00\x00\x00\x01\xbf\xc0\x00\x00", " | -1.5"},
	}
)

func TestArrays(t *testing.T) {
	for _, a := range arrays {
		expect(t, a.name, a.content, a.want)
	}
}

func TestArrayFaultsAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		square[:len(square)-8]:                 "cut off",
		square[:20]:                            "cut off",
		square + "x":                           "more data than the header says",
		strings.Replace(square, "}", " ", 1):   "header is damaged",
		"\x93NUMPY\x02\x00\xff\xff\xff\xff{}":  "header is damaged",
		npzFile("X", square, "y", vector)[:99]: "damaged or cut off",

		npyFile("|O", "False", "1,", []byte{}):                         "type '|O'",
		npyFile("<f8", "False", "1,", []float64{math.Inf(1)}):          "row 1, column 1: +Inf",
		npyFile("<f8", "True", "400000000, 1000000", []byte{}):         "too many cells",
		npyFile("<f8", "False", "1, 4294967296, 4294967296", []byte{}): "too many columns",
		npzFile("a", square, "b", vector, "c", vector):                 "--target",
		"\x00\x00\x08\x01\xff\xff\xff\xff":                             "too many rows",
		"\x00\x00\x08\x01\x00\x00\x00\x05\x01":                         "cut off",
	} {
		expectError(t, content, want)
	}
}
