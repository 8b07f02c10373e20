package engine

import (
	"time"

	"descent/engine/kernel"
	"descent/engine/model"
)

// An objective is a model's loss on a batch, as an [optim.Gradient].
//
// Many rows are cut into chunks of a fixed size, whose results are added in
// order. Idle cores can then take some without changing a bit.
type objective[T kernel.Float] struct {
	*typed[T]
	cores   cores
	sum     bool // rather than average the rows' gradients
	l2      float64
	chunk   int
	workers []model.Worker[T]
	block   int

	stop          halt
	batch, scored model.Batch[T]

	theta, g []T
	target   kernel.Target[T]
	parts    [][]T
	scores   []model.Score
	loss     float64 // of the batch, roughly
	takenAt  []T
	help     time.Duration
}

func newObjective[T kernel.Float](p *Problem, b *typed[T], l2 float64) objective[T] {
	const chunkWork, rowOverhead = 1 << 22, 200 // in multiplications
	o := objective[T]{
		typed: b, cores: p.cores, sum: p.Spec.Reduction == "sum", l2: l2,
		chunk:   max(1024, chunkWork/(b.model.Size()+rowOverhead)&^127),
		workers: make([]model.Worker[T], cap(p.cores)),
		batch:   model.Batch[T]{Set: &b.data.Train},
	}
	o.theta, o.g, o.block = o.vector(), o.vector(), o.worker(0).Block()
	return o
}

func (o *objective[T]) vector() []T { return kernel.Alloc[T](o.model.Size()) }

func (o *objective[T]) worker(i int) model.Worker[T] {
	if o.workers[i] == nil {
		o.workers[i] = o.model.NewWorker()
	}
	return o.workers[i]
}

func (o *objective[T]) scale() float64 {
	if o.sum {
		return 1
	}
	return 1 / float64(o.batch.N)
}

func (o *objective[T]) Mix(x []T, a, b float64, point []T) {
	switch o.takenAt = point; {
	case o.batch.N > o.block:
		kernel.Mix(x, a, x, b, o.penalised(o.slope(point)))
	case &x[0] == &o.theta[0]: // the penalty is one more share of x
		o.write(x, kernel.Write{Keep: true, Growth: a - 1 + b*o.l2}, b, point)
	default:
		if o.write(x, kernel.Write{Keep: true, Growth: a - 1}, b, point); o.l2 != 0 {
			kernel.Mix(x, 1, x, b*o.l2, o.theta)
		}
	}
}

func (o *objective[T]) Whole() []T { return o.penalised(o.slope(o.theta)) }

func (o *objective[T]) Apart() ([]T, float64) { return o.slope(o.theta), o.l2 }

func (o *objective[T]) penalised(slope []T) []T {
	if o.l2 != 0 {
		kernel.Mix(slope, 1, slope, o.l2, o.theta)
	}
	return slope
}

// write sends factor times the batch's gradient at a point to dst.
func (o *objective[T]) write(dst []T, how kernel.Write, factor float64, point []T) {
	o.target.Data, o.target.Write, o.target.Scale = dst, how, factor*o.scale()
	o.loss = o.workers[0].Gradient(&o.target, point, &o.batch)
}

func (o *objective[T]) slope(point []T) []T {
	if o.batch.N <= o.chunk {
		o.write(o.g, kernel.Write{}, 1, point)
	} else {
		o.addChunks(point)
	}
	return o.g
}

// addChunks works in waves, so that the chunks' gradients fit in a few megabytes.
func (o *objective[T]) addChunks(point []T) {
	chunks := o.chunks(o.batch.N)
	wave := max(4*cap(o.cores), (8<<20)/(len(o.g)*kernel.Size[T]()))
	for len(o.parts) < min(wave, chunks) {
		o.parts = append(o.parts, o.vector())
	}
	clear(o.g)
	o.loss = 0
	for first := 0; first < chunks; first += wave {
		n := min(wave, chunks-first)
		o.help += o.cores.share(n, func(worker, i int) {
			if part := o.batch.Part((first+i)*o.chunk, o.chunk); !o.stop.closed() {
				o.scores[i].Loss = o.worker(worker).Gradient(&kernel.Target[T]{Data: o.parts[i], Scale: o.scale()}, point, part)
			}
		})
		for i, part := range o.parts[:n] {
			kernel.Mix(o.g, 1, o.g, 1, part)
			o.loss += o.scores[i].Loss
		}
	}
}

// chunks counts the chunks in so many rows, and makes room for their scores.
func (o *objective[T]) chunks(rows int) int {
	n := (rows + o.chunk - 1) / o.chunk
	if len(o.scores) < n {
		o.scores = make([]model.Score, n)
	}
	return n
}

func (o *objective[T]) helped() (help time.Duration) {
	help, o.help = o.help, 0
	return help
}

func (o *objective[T]) meanScore(theta []T, on subset) (total model.Score) {
	all := &o.scored
	all.Set, all.Rows, all.N = &o.data.Train, on.rows, len(on.rows)
	if on.heldOut {
		all.Set = &o.data.Test
	}
	if all.N <= o.chunk {
		total = o.workers[0].Score(theta, all)
	} else {
		total = o.scoreChunks(theta, all)
	}
	return model.Score{Loss: total.Loss / float64(all.N), Error: total.Error / float64(all.N)}
}

func (o *objective[T]) scoreChunks(theta []T, all *model.Batch[T]) (total model.Score) {
	chunks := o.chunks(all.N)
	o.cores.share(chunks, func(worker, i int) {
		if !o.stop.closed() {
			o.scores[i] = o.worker(worker).Score(theta, all.Part(i*o.chunk, o.chunk))
		}
	})
	for _, score := range o.scores[:chunks] {
		total.Loss += score.Loss
		total.Error += score.Error
	}
	return total
}
