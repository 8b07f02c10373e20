package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"strconv"

	"descent/engine/trained"
)

// Predictions writes CSV: a prediction for each row, and for classes the probability of each.
type Predictions struct {
	csv     *csv.Writer
	header  []string // until it has been written
	classes []string
	record  []string
}

// NewPredictions writes nothing before the first row, so that a file that is refused leaves no output.
func NewPredictions(out io.Writer, classes []string) *Predictions {
	p := &Predictions{csv: csv.NewWriter(out), header: []string{"prediction"}, record: make([]string, 1+len(classes))}
	for _, class := range classes {
		p.header = append(p.header, "p_"+class)
		if value, err := strconv.ParseFloat(class, 64); err != nil || math.IsInf(value, 0) { // the class -1 stays a number
			class = inert(class)
		}
		p.classes = append(p.classes, class)
	}
	return p
}

// Write adds a row.
func (p *Predictions) Write(row trained.Prediction) error {
	if p.header != nil {
		_ = p.csv.Write(p.header) // the next write repeats any failure
		p.header = nil
	}
	if p.classes == nil {
		p.record[0] = shortest(row.Value)
	} else {
		p.record[0] = p.classes[row.Class]
	}
	for class, share := range row.Shares {
		p.record[1+class] = shortest(share)
	}
	return p.csv.Write(p.record)
}

// Flush writes what is still buffered.
func (p *Predictions) Flush() error {
	p.csv.Flush()
	return p.csv.Error()
}

// shortest never gives an empty cell, which alone on its line would not count as a row.
func shortest(x float64) string { return cmp.Or(Number(x).String(), "NaN") }
