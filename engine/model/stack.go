package model

import (
	"math"

	"descent/engine/kernel"
	"descent/engine/tensor"
)

// A Stack is one network many times over, for trials that run in lockstep on
// dense rows. Each parameter is a cache line with one place for each trial, so
// to the first layer the trials are just more outputs. Every layer is stored
// inputs × outputs, and there is no padding.
//
// It is a Model and that model's only Worker, so it serves one goroutine.
type Stack[T kernel.Float] struct {
	// Diverged says, by trial, that the mean loss of a block of rows has passed
	// the ceiling. Such trials go on, unheeded.
	Diverged []bool

	*network[T]
	ceiling float64
	stacked []stackLayer[T]
	tally   *kernel.Tally[T]
	scores  []Score
	logs    []logSum
}

type stackLayer[T kernel.Float] struct {
	inputs, outputs int
	offset          int              // in θ
	weights         kernel.Matrix[T] // a view of θ
	gradient        kernel.Matrix[T] // a view of the target
	// A row for each of the block's. A hidden layer's end in one more line, the constant 1.
	values, deltas kernel.Matrix[T]
}

// stackBlock is how many rows share each pass over the weights.
const stackBlock = 64

var stackLosses = map[Head]kernel.StackLoss{Squared: kernel.StackSquared, Logistic: kernel.StackLogistic, Softmax: kernel.StackSoftmax}

// Stacks reports whether a model can be stacked.
func Stacks[T kernel.Float](m Model[T]) bool {
	n, isNetwork := m.(*network[T])
	return isNetwork && n.Head != Sigmoid
}

// NewStack returns [kernel.Lanes] trials of a model that [Stacks].
func NewStack[T kernel.Float](m Model[T], ceiling float64) *Stack[T] {
	shape, trials := m.(*network[T]).Shape, kernel.Lanes[T]()
	s := &Stack[T]{
		Diverged: make([]bool, trials), network: m.(*network[T]), ceiling: ceiling,
		tally: kernel.NewTally[T](stackLosses[shape.Head]), scores: make([]Score, trials), logs: make([]logSum, trials),
	}
	inputs, offset := shape.Features, 0
	addLayer := func(outputs int, values, deltas kernel.Matrix[T]) {
		view := kernel.Matrix[T]{Rows: inputs + 1, Stride: outputs * trials}
		s.stacked = append(s.stacked, stackLayer[T]{
			inputs: inputs, outputs: outputs, offset: offset, weights: view, gradient: view, values: values, deltas: deltas,
		})
		inputs, offset = outputs, offset+view.Rows*view.Stride
	}
	for _, width := range shape.Hidden {
		addLayer(width, kernel.NewMatrix[T](stackBlock, (width+1)*trials), kernel.NewMatrix[T](stackBlock, (width+1)*trials))
	}
	outputs := kernel.NewMatrix[T](stackBlock, shape.outputs()*trials)
	addLayer(shape.outputs(), outputs, outputs) // the slopes take the outputs' place
	return s
}

// Size implements Model.
func (s *Stack[T]) Size() int { return int(s.Parameters()) * kernel.Lanes[T]() }

// Layout implements Model. It takes all the trials' parameters as they lie.
func (s *Stack[T]) Layout() tensor.Layout { return tensor.Flat(s.Size()) }

// NewWorker implements Model.
func (s *Stack[T]) NewWorker() Worker[T] { return s }

// Block implements Worker. A stack never writes its gradient straight to θ.
func (s *Stack[T]) Block() int { return 0 }

// Score implements Worker, for the first trial.
func (s *Stack[T]) Score(theta []T, batch *Batch[T]) Score { return s.Scores(theta, batch)[0] }

// TrialLayout says where one trial's parameters lie.
func (s *Stack[T]) TrialLayout(trial int) (layout tensor.Layout) {
	for i, l := range s.stacked {
		layout = append(layout, layerTensors(i, tensor.Tensor{
			Rows: l.outputs, Columns: l.inputs, Offset: l.offset + trial,
			RowStride: kernel.Lanes[T](), ColumnStride: l.weights.Stride,
		})...)
	}
	return layout
}

// Gradient implements Worker, for a target that is overwritten. Its rough loss is
// +Inf if another trial has diverged, and otherwise 0.
func (s *Stack[T]) Gradient(to *kernel.Target[T], theta []T, batch *Batch[T]) (loss float64) {
	for i := range s.stacked {
		l := &s.stacked[i]
		l.weights.Data, l.gradient.Data = theta[l.offset:], to.Data[l.offset:]
	}
	for from := 0; from < batch.N; from += stackBlock {
		block := batch.Part(from, stackBlock)
		s.tally.Slopes(s.forward(block), batch.Set.Y, block.Rows[:block.N], to.Scale)
		s.backward(block, from > 0)
		limit := T(s.ceiling * float64(block.N))
		for trial, gaps := range s.tally.Gaps {
			if within := gaps <= limit; !within && !s.Diverged[trial] { // NaN is not within
				s.Diverged[trial], loss = true, math.Inf(1)
			}
		}
	}
	return loss
}

// Scores are the sums over a batch, by trial. They last until the next call.
func (s *Stack[T]) Scores(theta []T, batch *Batch[T]) []Score {
	for i := range s.stacked {
		s.stacked[i].weights.Data = theta[s.stacked[i].offset:]
	}
	clear(s.scores)
	for trial := range s.logs {
		s.logs[trial] = logSum{product: 1}
	}
	rows := min(stackBlock, s.tally.MostRows(s.Classes))
	for from := 0; from < batch.N; from += rows {
		block := batch.Part(from, rows)
		s.tally.Score(s.forward(block), batch.Set.Y, block.Rows[:block.N])
		for trial := range s.scores {
			s.scores[trial].Loss += float64(s.tally.Gaps[trial])
			s.scores[trial].Error += float64(s.tally.Errors[trial])
			s.logs[trial] = s.logs[trial].plus(float64(s.tally.Product[trial]))
		}
	}
	for trial := range s.scores {
		s.scores[trial].Loss += s.logs[trial].total()
	}
	return s.scores
}

// forward returns the block's outputs.
func (s *Stack[T]) forward(block *Batch[T]) *kernel.Matrix[T] {
	kernel.Project(&s.stacked[0].values, &block.Set.Dense, block.Rows[:block.N], &s.stacked[0].weights)
	for i := range s.Hidden {
		hidden, next := &s.stacked[i], &s.stacked[i+1]
		s.activate(firstRows(&hidden.values, block.N).Data)
		for r := range block.N {
			one := hidden.values.Row(r)[hidden.weights.Stride:]
			for trial := range one {
				one[trial] = 1
			}
		}
		kernel.LineProduct(&next.values, false, kernel.LinesOf(&hidden.values), kernel.LinesOf(&next.weights), block.N, next.outputs, next.inputs+1)
	}
	return &s.stacked[len(s.Hidden)].values
}

// backward takes the slopes of the outputs back through the layers.
func (s *Stack[T]) backward(block *Batch[T], keep bool) {
	for i := len(s.Hidden); i > 0; i-- {
		l, below := &s.stacked[i], &s.stacked[i-1]
		deltas := kernel.LinesOf(&l.deltas)
		kernel.LineProduct(&l.gradient, keep, kernel.LinesOf(&below.values).Transposed(), deltas, l.inputs+1, l.outputs, block.N)
		kernel.LineProduct(&below.deltas, false, deltas, kernel.LinesOf(&l.weights).Transposed(), block.N, l.inputs, l.outputs)
		s.applySlope(firstRows(&below.deltas, block.N).Data, below.values.Data)
	}
	first := &s.stacked[0]
	kernel.Accumulate(&first.gradient, keep, &block.Set.Dense, block.Rows[:block.N], block.ahead(), &first.deltas)
}
