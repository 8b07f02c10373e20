package table

import (
	"strconv"
	"strings"
	"testing"
)

// fuzzRead checks that whatever is read has rows, and that a refusal names the file.
func fuzzRead(t *testing.T, content string) {
	got, err := load(t, content)
	if err != nil && !strings.HasPrefix(err.Error(), "standard input") || err == nil && !strings.Contains(got, " | ") {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzText(f *testing.F) {
	for _, content := range savedForms {
		f.Add(content)
	}
	for _, r := range readings {
		f.Add(r.content)
	}
	for content := range faults {
		f.Add(content)
	}
	f.Fuzz(fuzzRead)
}

func FuzzBinary(f *testing.F) {
	for _, a := range arrays {
		f.Add(a.content)
	}
	for _, name := range []string{"types.parquet", "styled.xlsx"} {
		f.Add(fileContent(f, name))
	}
	f.Fuzz(fuzzRead)
}

func FuzzNumber(f *testing.F) {
	for _, text := range []string{"0", "-1.5e3", "0.12345678901234567", "9007199254740993", "1e999"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseFloat(text, 64)
		isDecimal := err == nil && strings.Trim(text, "0123456789+-.eE") == "" && !strings.ContainsAny(text, "_xX")
		if got, ok := plainNumber([]byte(text), '.'); ok != isDecimal || ok && got != want {
			t.Errorf("%q read as %v, %v; strconv gives %v, %v", text, got, ok, want, err)
		}
	})
}
