package analyze

import (
	"context"
	"math"
	"runtime"
	"slices"
	"time"

	"descent/engine/cores"
	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/model"
	"descent/engine/problem"
	"descent/engine/tensor"
)

// A turn is one core, held for a long job that lets the lanes have it now and then.
type turn struct {
	ctx   context.Context
	pool  cores.Pool
	since time.Time
}

const turnLength = 10 * time.Millisecond

func takeTurns(ctx context.Context, pool cores.Pool) *turn {
	pool.Acquire()
	return &turn{ctx: ctx, pool: pool, since: time.Now()}
}

func (t *turn) leave() { t.pool.Release() }

// goOn waits for another turn if this one is over, and reports whether the job is still wanted.
func (t *turn) goOn() bool {
	runtime.Gosched() // assembly can't be preempted
	if time.Since(t.since) > turnLength {
		t.pool.Release()
		t.pool.Acquire()
		t.since = time.Now()
	}
	return t.ctx.Err() == nil
}

// A sweep visits the training rows, a few at a time.
type sweep[T kernel.Float] func(visit func(*model.Batch[T]))

// sweepOf gives the rows of a set as they are stored.
func sweepOf[T kernel.Float](core *turn, set *dataset.Set[T], rows []int32) sweep[T] {
	const chunkCells, leastRows, sparseRows = 1 << 15, 64, 2048
	chunk := sparseRows
	if !set.IsSparse() {
		chunk = max(leastRows, chunkCells/set.Dense.Stride)
	}
	return func(visit func(*model.Batch[T])) {
		for from := 0; from < len(rows) && core.goOn(); from += chunk {
			visit(model.All(set, rows).Part(from, chunk))
		}
	}
}

// exactSweep gives a problem's rows in float64. It widens float32 rows as they
// come, so the data is never held twice.
func exactSweep(core *turn, p *problem.Problem) sweep[float64] {
	if double, ok := p.Backend.(*problem.Typed[float64]); ok {
		return sweepOf(core, &double.Data.Train, p.Train.Rows)
	}
	set := &p.Backend.(*problem.Typed[float32]).Data.Train
	narrow, wide := sweepOf(core, set, p.Train.Rows), widener{width: len(p.Features) + 1}
	if set.Shift != nil {
		wide.set.Shift = kernel.Alloc[float64](kernel.Pad[float64](wide.width))
		widen(wide.set.Shift, set.Shift)
	}
	return func(visit func(*model.Batch[float64])) {
		narrow(func(batch *model.Batch[float32]) { visit(wide.copyOf(batch)) })
	}
}

// A widener holds one batch in float64.
type widener struct {
	width int
	set   dataset.Set[float64]
	rows  []int32
}

func (w *widener) copyOf(batch *model.Batch[float32]) *model.Batch[float64] {
	from, to, rows := batch.Set, &w.set, batch.Rows[:batch.N]
	if len(w.rows) < len(rows) {
		w.rows, to.Y = kernel.Sequence(len(rows)), make([]float64, len(rows))
	}
	for i, row := range rows {
		to.Y[i] = float64(from.Y[row])
	}
	if from.IsSparse() {
		w.copySparse(&from.Sparse, rows)
	} else {
		w.copyDense(&from.Dense, rows)
	}
	return model.All(to, w.rows[:len(rows)])
}

func (w *widener) copyDense(from *kernel.Matrix[float32], rows []int32) {
	if w.set.Dense.Rows < len(rows) {
		w.set.Dense = kernel.NewMatrix[float64](len(rows), w.width)
	}
	for i, row := range rows {
		widen(w.set.Dense.Row(i), from.Row(int(row)))
	}
}

func (w *widener) copySparse(from *kernel.Sparse[float32], rows []int32) {
	to := &w.set.Sparse
	to.Start, to.Column, to.Value = append(to.Start[:0], 0), to.Column[:0], to.Value[:0]
	for _, row := range rows {
		columns, values := from.Row(int(row))
		start := len(to.Value)
		to.Column = append(to.Column, columns...)
		to.Value = slices.Grow(to.Value, len(values))[:len(to.Column)]
		widen(to.Value[start:], values)
		to.Start = append(to.Start, len(to.Column))
	}
}

// widen fills to from the start of from, which may have more padding.
func widen(to []float64, from []float32) {
	for i, x := range from[:len(to)] {
		to[i] = float64(x)
	}
}

// A pass returns the mean training loss and fills in its gradient, both in the
// order of --init. The loss is NaN if the work was called off.
type pass func(params, gradient []float64) float64

func exactPass(core *turn, p *problem.Problem) pass { return passOver(core, p, exactSweep(core, p)) }

// quickPass works in float32. It is nil unless the data is stored so.
func quickPass(core *turn, p *problem.Problem) pass {
	single, ok := p.Backend.(*problem.Typed[float32])
	if !ok {
		return nil
	}
	return passOver(core, p, sweepOf(core, &single.Data.Train, p.Train.Rows))
}

func passOver[T kernel.Float](core *turn, p *problem.Problem, rows sweep[T]) pass {
	network := model.NewNetwork[T](p.Shape())
	worker, layout := network.NewWorker(), network.Layout()
	theta := kernel.Alloc[T](network.Size())
	sum := kernel.Target[T]{Data: kernel.Alloc[T](network.Size()), Write: kernel.Write{Keep: true}, Scale: 1 / float64(p.TrainRows)}
	return func(params, gradient []float64) (loss float64) {
		tensor.Scatter(layout, theta, params)
		clear(sum.Data)
		rows(func(batch *model.Batch[T]) {
			batch.Exact = true
			loss += worker.Gradient(&sum, theta, batch)
		})
		if core.ctx.Err() != nil {
			return math.NaN()
		}
		tensor.Gather(layout, gradient, sum.Data)
		return loss * sum.Scale
	}
}
