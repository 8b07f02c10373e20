package table

import (
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// formatLiterals matches the parts of a number format that are shown as they
// stand, or set a colour or a language.
var formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)`)

var durationCode = regexp.MustCompile(`\[(h|mm?\])`)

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
		case durationCode.MatchString(code):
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
