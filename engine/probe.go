package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"descent/engine/optim"
)

// Rung n of the ladder of rates is …, 0.5, 1, 2, 5, 10, … with rung 0 at 1.
func Rung(n int) float64 {
	decade := int(math.Floor(float64(n) / 3))
	rate, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", []int{1, 2, 5}[n-3*decade], decade), 64)
	return rate
}

// RungOf is the rung nearest to a rate.
func RungOf(rate float64) int { return int(math.Round(3 * math.Log10(rate))) }

// A probe tries rates for one lane on a sample of the training rows. Every
// lane's trials see the same number of rows.
type probe struct {
	*Problem
	stop   halt
	spec   LaneSpec
	losses map[int]float64 // by rung
}

// chooseRate returns a rate that suits s, with room to spare below divergence.
func (p *Problem) chooseRate(stop halt, s LaneSpec) float64 {
	effort := min(1<<17, max(1<<12, 1<<30/p.Parameters)) // rows in a trial
	rows := p.sample(min(2048, effort/20))
	if s.Batch < len(rows) && len(rows) < p.TrainRows {
		rows = p.withLongestRows(rows)
	}
	t := probe{Problem: p.on(rows, subset{}), stop: stop, spec: s, losses: map[int]float64{}}
	t.Spec.Budget, t.spec.Schedule, t.spec.Stop = epochs(float64(min(200, effort/len(rows)))), optim.Constant, 0
	rung := t.bestRung()

	// A summed gradient grows with the batch, which the sample may have cut short.
	if p.Spec.Reduction == "sum" && !s.Adaptive() && s.Batch > len(rows) {
		rung = RungOf(Rung(rung) * float64(len(rows)) / float64(min(s.Batch, len(p.train.rows))))
	}
	return Rung(rung)
}

// withLongestRows adds the rows of largest norm. Those are what throws a small
// batch off, and a sample would miss them.
func (p *Problem) withLongestRows(sample []int32) []int32 {
	const count = 8
	norms := make([]float64, slices.Max(p.train.rows)+1)
	var longest []int32
	for _, row := range p.train.rows {
		if norms[row] = p.backend.squaredNorm(row); len(longest) < count || norms[row] > norms[longest[count-1]] {
			longest = append(longest, row)
			slices.SortStableFunc(longest, func(a, b int32) int { return cmp.Compare(norms[b], norms[a]) })
			longest = longest[:min(count, len(longest))]
		}
	}
	return slices.Concat(longest, sample[count:])
}

func (t *probe) bestRung() int {
	// Come down by decades until four have helped, then look round the best.
	best, helpful := 0, 0
	for rung := 6; rung > -90 && helpful < 4 && !t.stop.closed(); rung -= 3 {
		if t.loss(rung) < t.start.TrainLoss {
			if helpful++; helpful == 1 || t.loss(rung) < t.loss(best) {
				best = rung
			}
		}
	}
	if helpful == 0 { // the start is already a minimum
		return RungOf(1e-3)
	}
	for _, rung := range []int{best + 2, best + 1, best - 1, best - 2} {
		if t.loss(rung) < t.loss(best) {
			best = rung
		}
	}
	// A short trial flatters a high rate: its noise and its blow-ups show later.
	noisy := t.spec.Batch < t.TrainRows
	if noisy || !(t.loss(best+1) < t.start.TrainLoss) {
		best--
	}
	return best
}

// loss is the worst of a trial's last quarter, or +Inf if it diverged.
func (t *probe) loss(rung int) float64 {
	if loss, ok := t.losses[rung]; ok {
		return loss
	}
	t.spec.Rate = Rung(rung)
	lane := t.newLane(t.spec)
	r, lim := t.newRunner(t.stop, t.spec, AtEnd), noLimit
	lim.Rows = int(t.Spec.Budget.Amount*0.75) * lane.EpochRows
	r.advance(&lane, lim, time.Time{})
	r.detail = PerEpoch
	r.advance(&lane, noLimit, time.Time{})
	loss := math.Inf(1)
	if !lane.Diverged {
		loss = 0
		for _, point := range lane.Epochs[1:] {
			loss = max(loss, point.TrainLoss)
		}
	}
	t.losses[rung] = loss
	return loss
}
