package problem

// StartingAt returns the problem with other start values, as --init would give them.
func (p *Problem) StartingAt(params []float64) (*Problem, error) {
	q := *p
	q.Spec.Init = numbersText(params)
	q.Given.Init = q.Spec.Init
	return &q, q.begin()
}
