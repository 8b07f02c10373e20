package problem

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/dustin/go-humanize/english"

	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/kernel"
	"descent/engine/memory"
	"descent/engine/model"
	"descent/engine/optim"
	"descent/engine/tensor"
)

// A footprint is the sizes, in bytes, from which a race's memory is estimated.
type footprint struct {
	shared    float64 // the rows, and each seed's start values
	vector    float64 // anything shaped like θ
	workspace float64 // one goroutine's block of rows, on its way through the layers
	rows      int
}

const (
	float64Bytes = 8
	indexBytes   = 4
	blockRows    = 64   // that the model works on at once
	chunkRows    = 1024 // at the least, in each part of a batch that cores share
)

func footprintOf[T kernel.Float](data *dataset.Data[T], m model.Model[T], spec Spec) footprint {
	size := float64(kernel.Size[T]())
	f := footprint{vector: float64(m.Size()) * size, rows: len(data.Train.Y)}
	for _, set := range []*dataset.Set[T]{&data.Train, &data.Test} {
		f.shared += float64(len(set.Dense.Data)+len(set.Y))*size + float64(len(set.Sparse.Value))*(size+indexBytes)
	}
	f.shared += float64(m.Layout().Count()) * float64Bytes * float64(spec.SeedCount())
	shape := shapeOf(data.Info, spec)
	for _, width := range append(shape.Hidden, shape.Classes) {
		f.workspace += 2 * blockRows * float64(kernel.Pad[T](width+1)) * size // the outputs, and their derivatives
	}
	return f
}

// CheckMemory refuses a race of these lanes, on all its seeds, if it would not fit.
func (p *Setup) CheckMemory(lanes []LaneSpec) error {
	f, seeds := p.footprint, p.Spec.SeedCount()
	room := history.RoomFor(len(lanes) * seeds)
	points := float64(room.Curve + room.Epochs)
	if budget := p.Spec.Budget; budget.Clock != Time {
		points = float64(room.Curve) + min(float64(room.Epochs), budget.Amount+1)
	}
	historyBytes := 2 * points * float64(history.PointBytes) // thinning makes a copy

	bytes, largestState := f.shared, 0.0
	for _, lane := range lanes {
		state := f.vector * (1 + stateVectors(lane))
		largestState = max(largestState, state)
		if file := lane.Optimizer.File; file != nil {
			bytes += float64(seeds*file.Room()) * f.vector
		}
		bytes += float64(seeds) * (f.working(lane.Batch) + state + checkpointBytes(state, room) + historyBytes)
	}
	const savingCopies = 2 // a state is saved in float64
	return memory.Tightest().Check(p.Spec.describe(len(lanes)), bytes+savingCopies*largestState)
}

// working is what a run needs to take steps and be measured, beyond its state.
func (f footprint) working(batch int) float64 {
	const vectors = 4 // the gradient, θ put aside to be measured, and the rule's scratch space
	const chunksPerCore = 4
	cores := runtime.GOMAXPROCS(0)
	helpers := func(rows int) int { return max(1, min(cores, rows/chunkRows/2)) }
	batch = min(batch, f.rows)
	chunkGradients := min(chunksPerCore*cores, batch/chunkRows)
	workspaces := helpers(batch) + helpers(f.rows)
	return float64(vectors+chunkGradients)*f.vector + float64(workspaces)*f.workspace + float64(f.rows*indexBytes)
}

// checkpointBytes is what a run's checkpoints take, with the one that is being made.
func checkpointBytes(state float64, room history.Room) float64 {
	kept := min(history.MostCheckpoints*state, float64(room.CheckpointBytes))
	return max(history.LeastCheckpoints*state, kept) + 2*state
}

// stateVectors is the size of a rule's state, as a multiple of θ. It is found by
// starting the rule on a small model.
func stateVectors(lane LaneSpec) float64 {
	const side = 16
	layout := tensor.Layout{{Name: "weights1", Rows: side, Columns: side, RowStride: side, ColumnStride: 1}}
	s := optim.State[float64]{Theta: kernel.Alloc[float64](side * side), Layout: layout}
	optim.Start(lane.Optimizer, &s, lane.Keys)
	numbers := 0
	for _, array := range s.Arrays {
		numbers += len(array.Values)
	}
	return float64(len(s.Vectors)) + float64(numbers)/(side*side)
}

// checkModel refuses a model before any of it is made, if even the plainest lanes would not fit.
func (p *Setup) checkModel() error {
	const usualLanes = 3
	lanes := make([]LaneSpec, cmp.Or(len(p.Spec.Lanes), usualLanes))
	for i := range lanes {
		lanes[i] = LaneSpec{Optimizer: &optim.GD, Batch: 1}
	}
	return p.CheckMemory(lanes)
}

// describe names what decides the size of a race, for a message.
func (s Spec) describe(lanes int) string {
	text := fmt.Sprintf("a race of %s", english.Plural(lanes, "lane", ""))
	if s.Seeds > 1 {
		text += fmt.Sprintf(" on %d seeds", s.Seeds)
	}
	if s.Model != "" {
		text += " with --model " + s.Model
	}
	return text
}
