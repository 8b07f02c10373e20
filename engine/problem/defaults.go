package problem

// Rates are a built-in problem's learning rates, by optimizer. Other optimizers' are probed.
type Rates struct {
	Usual map[string]float64
	// Large, if it is there, is for batches of over a tenth of the rows.
	Large map[string]float64
}

// rateFor is the rate of a lane that gives none, if the problem has one.
func (p *Setup) rateFor(s LaneSpec) (rate float64, known bool) {
	rates := p.Rates.Usual
	if p.Rates.Large != nil && s.Batch > p.TrainRows/10 {
		rates = p.Rates.Large
	}
	rate, known = rates[s.Optimizer.Name]
	return rate, known
}

// l2For is the l2 of a lane that gives none. Where steps add up their rows, each
// pays its rows' share of the penalty, so that every batch size minimises the same sum.
func (p *Setup) l2For(batch int) float64 {
	if !p.SumsRows() || batch >= p.TrainRows {
		return p.L2
	}
	return p.L2 * float64(batch) / float64(p.TrainRows)
}
