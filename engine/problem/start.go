package problem

import "strings"

// StartingAt returns the problem with other start values, as --init would give them.
func (p *Problem) StartingAt(params []float64) (*Problem, error) {
	texts := make([]string, len(params))
	for i, value := range params {
		texts[i] = numberText(value)
	}
	q := *p
	q.Spec.Init = strings.Join(texts, ",")
	q.Given.Init = q.Spec.Init
	return &q, q.begin()
}
