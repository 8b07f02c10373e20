package table

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const sheetHeadRows = 1000 // that settle which of a sheet's columns the table has

// sheetReader reads a sheet as CSV, with one line for each of its rows.
type sheetReader struct {
	ctx         context.Context
	rows        *excelize.Rows
	head        [][]string // rows read ahead
	left, right int        // the columns in use
	row         int        // the last one taken
	emptyRows   int        // held back, as those below the table don't count
	text        bytes.Buffer
	csv         *csv.Writer
}

func openSheet(ctx context.Context, book *excelize.File, name string) (*sheetReader, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	s := &sheetReader{ctx: ctx, rows: rows, left: math.MaxInt}
	s.csv = csv.NewWriter(&s.text)
	const enoughCells = 100 * sheetHeadRows
	for cellsSeen := 0; len(s.head) < sheetHeadRows && (cellsSeen < enoughCells || len(s.head) < headLines); {
		cells, err := s.readRow()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			_ = rows.Close() // it would repeat the error
			return nil, err
		}
		s.head = append(s.head, cells)
		cellsSeen += len(cells)
		if len(cells) > 0 {
			s.left = min(s.left, firstFilled(cells))
			s.right = max(s.right, len(cells))
		}
	}
	return s, nil
}

// readRow returns the sheet's next row, up to its last filled cell.
func (s *sheetReader) readRow() ([]string, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return nil, err
		}
		return nil, io.EOF
	}
	cells, err := s.rows.Columns()
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	size := 0 // any number of cells may share one long string
	for _, cell := range cells {
		size += len(cell)
	}
	if size > maxLineBytes {
		return nil, fmt.Errorf("a row is longer than the limit of %d MiB", maxLineBytes>>20)
	}
	return cells, err
}

// firstFilled is the index of the first cell that isn't empty.
func firstFilled(cells []string) int {
	return slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
}

func (s *sheetReader) Read(p []byte) (int, error) {
	for s.text.Len() == 0 {
		if err := s.writeRow(); err != nil {
			return 0, err
		}
	}
	return s.text.Read(p)
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

func (s *sheetReader) writeRow() (err error) {
	var cells []string
	if s.row < len(s.head) {
		cells = s.head[s.row]
	} else {
		cells, err = s.readRow()
	}
	if err != nil {
		return err
	}
	s.row++
	if len(cells) == 0 {
		s.emptyRows++
		return nil
	}
	if len(cells) > s.right || firstFilled(cells) < s.left {
		return fmt.Errorf("row %d has a cell outside the table's columns; clear it", s.row)
	}
	record := make([]string, s.right-s.left)
	emptyRow := strings.Repeat(",", len(record)-1) + "\n"
	if s.emptyRows*len(emptyRow) > maxLineBytes {
		return fmt.Errorf("row %d has a cell far below the table; clear it", s.row)
	}
	if s.emptyRows == s.row-1 {
		emptyRow = "\n" // above the table, they are no rows of it
	}
	s.text.WriteString(strings.Repeat(emptyRow, s.emptyRows))
	s.emptyRows = 0
	for j, cell := range cells[s.left:] {
		record[j] = strings.TrimSpace(lineBreaks.Replace(cell))
	}
	return s.csv.WriteAll([][]string{record})
}
