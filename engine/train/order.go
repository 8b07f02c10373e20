package train

import "descent/engine/problem"

// An order deals the training rows. Each epoch's order is the same for every lane.
type order struct {
	problem *problem.Problem
	rows    []int32
	epoch   int // that rows is for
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
	if o.rows == nil {
		o.rows = make([]int32, len(all))
	}
	o.epoch = epoch
	o.problem.Shuffle(o.rows, uint64(epoch))
	return o.rows[done:]
}
