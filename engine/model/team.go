package model

import (
	"context"
	"time"

	"descent/engine/cores"
	"descent/engine/dataset"
	"descent/engine/kernel"
)

// A Team is one goroutine's worker, and the idle cores that may help it.
//
// Many rows are cut into chunks of a fixed size, whose results are added in
// order. The number of cores therefore changes no bit.
type Team[T kernel.Float] struct {
	Lead Worker[T] // for batches that need no help

	ctx     context.Context
	model   Model[T]
	pool    cores.Pool
	workers []Worker[T]

	target kernel.Target[T]
	parts  [][]T // the chunks' gradients
	scores []Score
	helped time.Duration
}

const (
	chunkWork      = 1 << 22 // multiplications
	rowOverhead    = 200     // what a row costs beyond its products, in multiplications
	leastChunk     = 1024    // rows
	chunkMultiple  = 128     // rows, so that blocks are whole
	waveBytes      = 8 << 20 // for the chunks' gradients
	sweepsPerChunk = 16      // a chunk's work, in passes over θ, so that adding up its gradient costs little
	chunksPerCore  = 4       // in a wave, at the least
)

// NewTeam returns a team for a model. Once ctx has ended it skips work, and
// its results must be thrown away.
func NewTeam[T kernel.Float](ctx context.Context, m Model[T], pool cores.Pool) *Team[T] {
	t := &Team[T]{ctx: ctx, model: m, pool: pool, workers: make([]Worker[T], pool.Size())}
	t.Lead = t.worker(0)
	return t
}

func (t *Team[T]) worker(i int) Worker[T] {
	if t.workers[i] == nil {
		t.workers[i] = t.model.NewWorker()
	}
	return t.workers[i]
}

// Gradient sets g to scale times the sum of the batch's gradients at a point.
// It returns a rough sum of their losses.
func (t *Team[T]) Gradient(g []T, scale float64, point []T, batch *Batch[T]) float64 {
	if t.needsChunks(batch) {
		return t.addChunks(g, scale, point, batch)
	}
	t.target.Data, t.target.Scale = g, scale
	return t.Lead.Gradient(&t.target, point, batch)
}

// addChunks works in waves, so that the chunks' gradients fit in a few megabytes.
func (t *Team[T]) addChunks(g []T, scale float64, point []T, batch *Batch[T]) (loss float64) {
	chunk, chunks := t.cut(batch)
	wave := max(chunksPerCore*t.pool.Size(), waveBytes/(len(g)*kernel.Size[T]()))
	for len(t.parts) < min(wave, chunks) {
		t.parts = append(t.parts, kernel.Alloc[T](len(g)))
	}
	clear(g)
	for first := 0; first < chunks; first += wave {
		n := min(wave, chunks-first)
		t.helped += t.pool.Share(n, func(worker, i int) {
			if t.ctx.Err() == nil {
				part := batch.Part((first+i)*chunk, chunk)
				t.scores[i].Loss = t.worker(worker).Gradient(&kernel.Target[T]{Data: t.parts[i], Scale: scale}, point, part)
			}
		})
		for i, part := range t.parts[:n] {
			kernel.Mix(g, 1, g, 1, part)
			loss += t.scores[i].Loss
		}
	}
	return loss
}

func (t *Team[T]) needsChunks(batch *Batch[T]) bool {
	return batch.N > leastChunk && batch.N > t.chunkRows(batch.Set)
}

func (t *Team[T]) chunkRows(set *dataset.Set[T]) int {
	size := t.model.Size()
	rowWork := size
	if n, ok := t.model.(*network[T]); ok && set.IsSparse() {
		rowWork += n.layers[0].outputs*set.Sparse.MeanRow() - n.layers[0].end()
	}
	rows := max(chunkWork, sweepsPerChunk*size) / (rowWork + rowOverhead)
	return max(leastChunk, rows/chunkMultiple*chunkMultiple)
}

// cut returns the rows in a chunk and the chunks in a batch, and makes room for their scores.
func (t *Team[T]) cut(batch *Batch[T]) (chunk, chunks int) {
	chunk = t.chunkRows(batch.Set)
	chunks = (batch.N + chunk - 1) / chunk
	if len(t.scores) < chunks {
		t.scores = make([]Score, chunks)
	}
	return chunk, chunks
}

// Score is the sum over a batch.
func (t *Team[T]) Score(theta []T, batch *Batch[T]) Score {
	if t.needsChunks(batch) {
		return t.scoreChunks(theta, batch)
	}
	return t.Lead.Score(theta, batch)
}

func (t *Team[T]) scoreChunks(theta []T, batch *Batch[T]) (total Score) {
	chunk, chunks := t.cut(batch)
	t.helped += t.pool.Share(chunks, func(worker, i int) {
		if t.ctx.Err() == nil {
			t.scores[i] = t.worker(worker).Score(theta, batch.Part(i*chunk, chunk))
		}
	})
	for _, score := range t.scores[:chunks] {
		total.Loss += score.Loss
		total.Error += score.Error
	}
	return total
}

// TakeHelp returns the time that other cores have spent since the last call.
func (t *Team[T]) TakeHelp() time.Duration {
	helped := t.helped
	t.helped = 0
	return helped
}
