package table

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const maxWorkbookBytes = 2 << 30 // unpacked

// readWorkbook reads a sheet of an .xlsx file by way of CSV, so that its titles,
// header and totals are treated just as they are there.
func (t *Table) readWorkbook(ctx context.Context, name string, packed io.Reader, archive *zip.Reader) (err error) {
	defer recoverDamage(&err, "workbook")
	book, err := t.openWorkbook(packed, archive)
	if err != nil {
		return err
	}
	defer book.Close()
	t.Sheet, err = t.chooseSheet(ctx, book, name)
	if err != nil {
		return err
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

// chooseSheet takes the sheet that was asked for, else the precedent's, else the first with a table.
func (t *Table) chooseSheet(ctx context.Context, book *excelize.File, wanted string) (string, error) {
	names := book.GetSheetList()
	if wanted != "" {
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
		if at < 0 {
			return "", &UnknownPartError{Part: "sheet", Names: names}
		}
		return names[at], nil
	}
	if t.like != nil && slices.Contains(names, t.like.Sheet) {
		return t.like.Sheet, nil
	}
	found, err := findTable(ctx, book)
	if len(names) > 1 {
		t.notef("Read the sheet %s; --sheet chooses among %s.", found, strings.Join(names, ", "))
	}
	return found, err
}

// recoverDamage, when deferred, turns a library's panic over a damaged file into an error.
func recoverDamage(err *error, what string) {
	if recover() != nil {
		*err = fmt.Errorf("the %s is damaged", what)
	}
}

// unparsedPart matches the parts of a workbook that may be large, and that the library only holds.
var unparsedPart = regexp.MustCompile(`^xl/(media|embeddings|pivotcache|model|drawings|externallinks)/`)

// checkWorkbookSize goes by what the parts claim, as a zip reader never gives more.
func (t *Table) checkWorkbookSize(archive *zip.Reader) error {
	// A sheet is held as text, or if streamed waits in a temporary file when it is large.
	// Other parts, such as the styles and the shared strings, become structs many times their size.
	const textCopies, structGrowth = 2, 32
	var size, memory int64
	for _, f := range archive.File {
		part := int64(min(f.UncompressedSize64, maxWorkbookBytes+1))
		size += part
		switch name := strings.ToLower(f.Name); {
		case strings.HasPrefix(name, "xl/worksheets/sheet") && t.isStreamed():
			memory += textCopies * min(part, excelize.StreamChunkSize)
		case strings.HasPrefix(name, "xl/worksheets/"), unparsedPart.MatchString(name):
			memory += textCopies * part
		default:
			memory += structGrowth * part
		}
	}
	if size > maxWorkbookBytes {
		return fmt.Errorf("the workbook unpacks to more than the limit of %d GiB; save the sheet as CSV", maxWorkbookBytes>>30)
	}
	return CheckMemory("the workbook", memory)
}

func (t *Table) openWorkbook(packed io.Reader, archive *zip.Reader) (*excelize.File, error) {
	if err := t.checkWorkbookSize(archive); err != nil {
		return nil, err
	}
	options := excelize.Options{UnzipSizeLimit: maxWorkbookBytes, ShortDatePattern: "yyyy-mm-dd hh:mm:ss"}
	if !t.isStreamed() {
		options.UnzipXMLSizeLimit = maxWorkbookBytes
	}
	book, err := excelize.OpenReader(packed, options)
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged (%.80s)", err.Error())
	}
	showPlainly(book)
	return book, nil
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
