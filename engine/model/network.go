package model

import (
	"fmt"
	"math"
	"math/rand/v2"

	"descent/engine/kernel"
	"descent/engine/tensor"
)

// Activation is the function after a hidden layer.
type Activation string

// The activations.
const (
	ReLU Activation = "relu"
	Tanh Activation = "tanh"
)

// Shape describes a network. With no hidden layers it is a linear model.
type Shape struct {
	Features   int
	Hidden     []int
	Activation Activation
	Head       Head
	Classes    int // 0 for regression
}

func (s Shape) outputs() int {
	if s.Head == Softmax {
		return s.Classes
	}
	return 1
}

// Parameters counts the weights and biases. It is a float64 so that an absurd
// shape can't overflow.
func (s Shape) Parameters() float64 {
	count, inputs := 0.0, float64(s.Features)
	for _, width := range s.Hidden {
		count += (inputs + 1) * float64(width)
		inputs = float64(width)
	}
	return count + (inputs+1)*float64(s.outputs())
}

// A layer's bias is the weight of one more input, a constant 1.
//
// Vectors run along the longer side. The output layer is stored outputs ×
// inputs. Hidden layers are inputs × outputs, so a zero input skips a whole row.
type layer struct {
	inputs, outputs      int
	offset, rows, stride int // its matrix in θ
}

func (l *layer) end() int { return l.offset + l.rows*l.stride }

type network[T kernel.Float] struct {
	Shape
	layers []layer // the hidden ones, and then the output layer
}

// NewNetwork returns a linear model, the sigmoid neuron or an MLP.
func NewNetwork[T kernel.Float](shape Shape) Model[T] {
	n := &network[T]{Shape: shape}
	inputs, offset := shape.Features, 0
	for _, width := range shape.Hidden {
		l := layer{inputs: inputs, outputs: width, offset: offset, rows: inputs + 1, stride: kernel.Pad[T](width)}
		n.layers = append(n.layers, l)
		inputs, offset = width, l.end()
	}
	outputs := shape.outputs()
	n.layers = append(n.layers, layer{inputs: inputs, outputs: outputs, offset: offset, rows: outputs, stride: kernel.Pad[T](inputs + 1)})
	return n
}

func (n *network[T]) Size() int { return n.layers[len(n.Hidden)].end() }

func (n *network[T]) Layout() (layout tensor.Layout) {
	for i, l := range n.layers {
		weights := tensor.Tensor{Rows: l.outputs, Columns: l.inputs, Offset: l.offset, RowStride: l.stride, ColumnStride: 1}
		if i < len(n.Hidden) {
			weights.RowStride, weights.ColumnStride = 1, l.stride
		}
		layout = append(layout, layerTensors(i, weights)...)
	}
	return layout
}

// layerTensors names a layer's weights, and adds its biases, which lie after the last input's.
func layerTensors(layer int, weights tensor.Tensor) tensor.Layout {
	biases := weights
	biases.Columns, biases.Offset = 1, weights.At(0, weights.Columns)
	weights.Name, biases.Name = fmt.Sprint("weights", layer+1), fmt.Sprint("biases", layer+1)
	return tensor.Layout{weights, biases}
}

func (n *network[T]) activate(h []T) {
	if n.Activation == Tanh {
		kernel.Tanh(h)
	} else {
		kernel.ReLU(h)
	}
}

// applySlope multiplies delta by the slope of the activation where it gave h.
func (n *network[T]) applySlope(delta, h []T) {
	if n.Activation == Tanh {
		kernel.TanhSlope(delta, h)
	} else {
		kernel.ReLUSlope(delta, h)
	}
}

// Random draws each layer from ±1/√inputs, as PyTorch does.
func (n *network[T]) Random(source *rand.PCG) []float64 {
	values := make([]float64, 0, int(n.Parameters()))
	for _, l := range n.layers {
		bound := 1 / math.Sqrt(float64(max(l.inputs, 1)))
		for range (l.inputs + 1) * l.outputs {
			values = append(values, uniform(source, bound))
		}
	}
	return values
}
