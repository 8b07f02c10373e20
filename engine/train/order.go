package train

import (
	"sync"

	"descent/engine/problem"
)

// An order deals the training rows. Each epoch's order is the same for every lane.
type order struct {
	problem *problem.Problem
	rows    []int32
	epoch   int       // that rows is for
	shared  *Shuffles // may be nil
}

// after returns what is left of the epoch once so many rows, over all epochs,
// have been trained on. One step on all the rows needs no shuffle.
func (o *order) after(trained, batch int) []int32 {
	all := o.problem.Train.Rows
	epoch, done := trained/len(all), trained%len(all)
	if o.problem.Spec.NoShuffle || done == 0 && batch >= len(all) {
		return all[done:]
	}
	if o.rows != nil && o.epoch == epoch {
		return o.rows[done:]
	}
	if kept := o.shared.of(o.problem, epoch); kept != nil {
		return kept[done:]
	}
	if o.rows == nil {
		o.rows = make([]int32, len(all))
	}
	o.epoch = epoch
	o.problem.Shuffle(o.rows, uint64(epoch))
	return o.rows[done:]
}

// Shuffles keeps the orders of a problem's first epochs, so that its many stacks
// needn't each work them out. It serves one seed and one set of training rows,
// and any number of goroutines. The zero value is ready to use.
type Shuffles struct {
	mu     sync.Mutex
	epochs [][]int32
}

// These bound Shuffles to 32 MB.
const (
	mostShuffledRows   = 8 << 20
	mostShuffledEpochs = 1000
)

// of returns an epoch's order, or nil if it is not kept.
func (s *Shuffles) of(p *problem.Problem, epoch int) []int32 {
	if s == nil || epoch >= mostShuffledEpochs || (epoch+1)*p.EpochRows() > mostShuffledRows {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.epochs) <= epoch {
		rows := make([]int32, p.EpochRows())
		p.Shuffle(rows, uint64(len(s.epochs)))
		s.epochs = append(s.epochs, rows)
	}
	return s.epochs[epoch]
}
