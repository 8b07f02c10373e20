package table

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	maxWorkbookBytes = 2 << 30 // unpacked
	sheetHeadRows    = 1000    // that settle which of a sheet's columns the table has
)

// readWorkbook reads a sheet of an .xlsx file by way of CSV, so that its titles,
// header and totals are treated just as they are there.
func (t *Table) readWorkbook(ctx context.Context, name string, packed io.Reader, archive *zip.Reader) (err error) {
	defer recoverDamage(&err, "workbook")
	book, err := t.openWorkbook(packed, archive)
	if err != nil {
		return err
	}
	defer book.Close()
	names := book.GetSheetList()
	if name == "" && t.like != nil && slices.Contains(names, t.like.Sheet) {
		name = t.like.Sheet
	}
	if name == "" {
		t.Sheet, err = findTable(ctx, book)
	} else if at := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) }); at >= 0 {
		t.Sheet = names[at]
	} else {
		err = &UnknownPartError{Part: "sheet", Names: names}
	}
	if err != nil {
		return err
	}
	if name == "" && len(names) > 1 {
		t.notef("Read the sheet %s; --sheet chooses among %s.", t.Sheet, strings.Join(names, ", "))
	}
	sheet, err := openSheet(ctx, book, t.Sheet)
	if err != nil {
		return err
	}
	defer sheet.rows.Close()
	s, err := bufferHead(sheet)
	if err != nil {
		return err
	}
	t.mark = '.'
	return t.readDelimited(ctx, s, t.sample(s.lines(), ',', 0))
}

// recoverDamage, when deferred, turns a library's panic over a damaged file into an error.
func recoverDamage(err *error, what string) {
	if recover() != nil {
		*err = fmt.Errorf("the %s is damaged", what)
	}
}

func (t *Table) openWorkbook(packed io.Reader, archive *zip.Reader) (*excelize.File, error) {
	// A zip reader never gives more than a file claims, so the claims can be trusted.
	var size int64
	for _, f := range archive.File {
		size += int64(min(f.UncompressedSize64, maxWorkbookBytes+1))
	}
	if size > maxWorkbookBytes {
		return nil, fmt.Errorf("the workbook unpacks to more than the limit of %d GiB; save the sheet as CSV", maxWorkbookBytes>>30)
	}
	options := excelize.Options{UnzipSizeLimit: maxWorkbookBytes, ShortDatePattern: "yyyy-mm-dd hh:mm:ss"}
	if !t.isStreamed() { // otherwise large sheets wait in temporary files
		options.UnzipXMLSizeLimit = maxWorkbookBytes
		if err := CheckMemory("the workbook", 2*size); err != nil {
			return nil, err
		}
	}
	book, err := excelize.OpenReader(packed, options)
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged (%.80s)", err.Error())
	}
	showPlainly(book)
	return book, nil
}

// formatLiterals matches the parts of a number format that are shown as they
// stand, or set a colour or a language.
var formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)`)

// showPlainly replaces a workbook's number formats, so that numbers come
// unrounded and dates in one unambiguous form. Only its format tells a date from a number.
func showPlainly(book *excelize.File) {
	const noFormat, dateFormat, timeFormat = -1, 14, 21
	styles := book.Styles
	if styles == nil || styles.CellXfs == nil {
		return
	}
	codes := map[int]string{}
	if styles.NumFmts != nil {
		for _, format := range styles.NumFmts.NumFmt {
			codes[format.NumFmtID] = strings.ToLower(format.FormatCode)
		}
	}
	styles.NumFmts = nil
	for _, style := range styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			continue
		}
		id := *style.NumFmtID
		code, isCustom := codes[id]
		if !isCustom {
			code = builtInDateCode(id)
		}
		letters := formatLiterals.ReplaceAllString(code, "")
		switch {
		case strings.Contains(code, "[h"), strings.Contains(code, "[m]"), strings.Contains(code, "[mm]"): // a duration
			*style.NumFmtID = noFormat
		case strings.ContainsAny(letters, "yd"), strings.Contains(letters, "mmm"):
			*style.NumFmtID = dateFormat
		case strings.ContainsAny(letters, "hs"):
			*style.NumFmtID = timeFormat
		default:
			*style.NumFmtID = noFormat
		}
	}
}

// builtInDateCode stands in for those of the numbered formats that show a date or a time.
// The ones from 27 to 36 and from 50 to 58 are East Asian.
func builtInDateCode(id int) string {
	switch {
	case 18 <= id && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return "hh:mm"
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return "yyyy-mm-dd"
	}
	return ""
}

// findTable returns the first visible sheet with several rows of cells that
// include a number. A cover or a list of columns has none. Failing that, it takes the fullest.
func findTable(ctx context.Context, book *excelize.File) (fullest string, err error) {
	const severalRows = 5
	most := 0
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		sheet, err := openSheet(ctx, book, name)
		if err != nil {
			return "", err
		}
		_ = sheet.rows.Close() // it was only read
		cells, dataRows := 0, 0
		for _, row := range sheet.head {
			filled := slices.DeleteFunc(row, func(cell string) bool { return cell == "" })
			cells += len(filled)
			if len(filled) > 1 && slices.ContainsFunc(filled, func(cell string) bool { return isBareNumber([]byte(cell)) }) {
				dataRows++
			}
		}
		if dataRows >= severalRows {
			return name, nil
		}
		if cells > most {
			fullest, most = name, cells
		}
	}
	if most == 0 {
		return "", errors.New("no sheet has a table")
	}
	return fullest, nil
}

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
		} else if err != nil {
			return nil, errors.Join(err, rows.Close())
		}
		s.head = append(s.head, cells)
		cellsSeen += len(cells)
		if len(cells) > 0 {
			s.left = min(s.left, slices.IndexFunc(cells, func(cell string) bool { return cell != "" }))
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
	return cells, err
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
	} else if cells, err = s.readRow(); err != nil {
		return err
	}
	s.row++
	if len(cells) == 0 {
		s.emptyRows++
		return nil
	}
	if len(cells) > s.right || slices.IndexFunc(cells, func(cell string) bool { return cell != "" }) < s.left {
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
