package model

import (
	"descent/engine/kernel"
	"descent/engine/tensor"
)

// A Predictor is a network whose parameters are settled. It serves one goroutine.
type Predictor[T kernel.Float] struct {
	worker *worker[T]
	theta  []T
}

// NewPredictor returns a network with the given parameters, in the order of --init.
func NewPredictor[T kernel.Float](shape Shape, params []float64) *Predictor[T] {
	network := NewNetwork[T](shape)
	p := &Predictor[T]{worker: network.NewWorker().(*worker[T]), theta: kernel.Alloc[T](network.Size())}
	tensor.Scatter(network.Layout(), p.theta, params)
	return p
}

// Outputs calls visit with each row's outputs z, before any sigmoid or softmax.
// There is one for each class if there are more than two, and otherwise just one.
func (p *Predictor[T]) Outputs(batch *Batch[T], visit func(row int32, z []float64)) {
	w := p.worker
	z := make([]float64, w.outputs())
	w.begin(p.theta, batch.Set)
	for from := 0; from < batch.N; from += w.block {
		block := batch.Part(from, w.block)
		w.forward(block)
		for r, row := range block.Rows[:block.N] {
			for k := range z {
				z[k] = float64(w.head.outputs.Row(k)[r])
			}
			visit(row, z)
		}
	}
}
