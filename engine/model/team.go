package model

import (
	"context"
	"time"

	"descent/engine/cores"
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
	chunk   int // rows
	workers []Worker[T]

	target kernel.Target[T]
	parts  [][]T // the chunks' gradients
	scores []Score
	helped time.Duration
}

const (
	chunkWork     = 1 << 22 // multiplications
	rowOverhead   = 200     // what a row costs beyond its products, in multiplications
	leastChunk    = 1024    // rows
	chunkMultiple = 128     // rows, so that blocks are whole
	waveBytes     = 8 << 20 // for the chunks' gradients
	chunksPerCore = 4       // in a wave, at the least
)

// NewTeam returns a team for a model. Once ctx has ended it skips work, and
// its results must be thrown away.
func NewTeam[T kernel.Float](ctx context.Context, m Model[T], pool cores.Pool) *Team[T] {
	chunk := chunkWork / (m.Size() + rowOverhead) / chunkMultiple * chunkMultiple
	t := &Team[T]{ctx: ctx, model: m, pool: pool, chunk: max(leastChunk, chunk), workers: make([]Worker[T], pool.Size())}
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
	if batch.N > t.chunk {
		return t.addChunks(g, scale, point, batch)
	}
	t.target.Data, t.target.Scale = g, scale
	return t.Lead.Gradient(&t.target, point, batch)
}

// addChunks works in waves, so that the chunks' gradients fit in a few megabytes.
func (t *Team[T]) addChunks(g []T, scale float64, point []T, batch *Batch[T]) (loss float64) {
	chunks := t.chunks(batch.N)
	wave := max(chunksPerCore*t.pool.Size(), waveBytes/(len(g)*kernel.Size[T]()))
	for len(t.parts) < min(wave, chunks) {
		t.parts = append(t.parts, kernel.Alloc[T](len(g)))
	}
	clear(g)
	for first := 0; first < chunks; first += wave {
		n := min(wave, chunks-first)
		t.helped += t.pool.Share(n, func(worker, i int) {
			if t.ctx.Err() == nil {
				part := batch.Part((first+i)*t.chunk, t.chunk)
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

// chunks counts the chunks in so many rows, and makes room for their scores.
func (t *Team[T]) chunks(rows int) int {
	n := (rows + t.chunk - 1) / t.chunk
	if len(t.scores) < n {
		t.scores = make([]Score, n)
	}
	return n
}

// Score is the sum over a batch.
func (t *Team[T]) Score(theta []T, batch *Batch[T]) Score {
	if batch.N > t.chunk {
		return t.scoreChunks(theta, batch)
	}
	return t.Lead.Score(theta, batch)
}

func (t *Team[T]) scoreChunks(theta []T, batch *Batch[T]) (total Score) {
	chunks := t.chunks(batch.N)
	t.helped += t.pool.Share(chunks, func(worker, i int) {
		if t.ctx.Err() == nil {
			t.scores[i] = t.worker(worker).Score(theta, batch.Part(i*t.chunk, t.chunk))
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
