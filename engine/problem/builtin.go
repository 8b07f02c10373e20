package problem

import (
	"context"
	"slices"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/model"
	"descent/engine/optim"
)

// A Builtin is a problem that needs no file.
type Builtin struct {
	Name, About string
	recipe      Spec
	miniBatch   int
	l2          float64
	rates       map[string]float64 // by optimizer; the others' are probed
	surface     model.Surface
	minima      [][2]float64
}

func classic(rate float64) map[string]float64 {
	return map[string]float64{"gd": rate, "momentum": rate, "nesterov": rate}
}

// landscape is a problem with no data. Its adaptive lanes get one rate that
// makes for a path worth watching, where a probe would pick the fastest leap.
func landscape(name, about string, f model.Surface, start string, steps, rate, adaptiveRate float64, minima ...[2]float64) Builtin {
	rates := classic(rate)
	for _, name := range []string{"rmsprop", "adam", "adamw", "nadam"} {
		rates[name] = adaptiveRate
	}
	return Builtin{
		Name: name, About: about, recipe: Spec{Init: start, Budget: ForEpochs(steps), Precision: 64},
		miniBatch: FullBatch, rates: rates, surface: f, minima: minima,
	}
}

const mnistPCA = "mnist-pca"

// Builtins lists the built-in problems. The first is the default.
var Builtins = []Builtin{
	{
		Name: "sigmoid", About: "one sigmoid neuron on 64 noisy points",
		recipe:    Spec{Model: "sigmoid", Init: "-2,3", Budget: ForEpochs(200), Precision: 64},
		miniBatch: 8, rates: classic(2),
	},
	{
		Name: "two-points", About: "the same neuron on the lecture's two points",
		recipe:    Spec{Model: "sigmoid", Init: "-2,-2", Reduction: "sum", NoShuffle: true, Budget: ForEpochs(300), Precision: 64},
		miniBatch: 2, rates: classic(1),
	},
	{
		Name: "sigmoid-1024", About: "the same neuron on 1,024 noisy points",
		recipe:    Spec{Model: "sigmoid", Init: "-2,3", Budget: ForEpochs(50), Precision: 64},
		miniBatch: 32, rates: classic(2),
	},
	{
		Name: mnistPCA, About: "softmax on 300 principal components of 41,000 digits",
		recipe:    Spec{Model: "linear", Reduction: "sum", Budget: ForEpochs(200), Precision: 32},
		miniBatch: 500, l2: 0.01, rates: classic(1e-4),
	},
	{
		Name: "mnist", About: "60,000 handwritten digits, 784 pixels each",
		recipe: Spec{Model: "linear", Budget: ForEpochs(20), Precision: 32}, miniBatch: 128,
	},
	{
		Name: "spiral", About: "two interleaved classes and a small MLP",
		recipe: Spec{Model: "mlp:16,16", Activation: "tanh", Budget: ForEpochs(300), Precision: 64}, miniBatch: 16,
	},
	landscape("rosenbrock", "a long curved valley", model.Rosenbrock, "-1.5,2", 2000, 5e-4, 0.05, [2]float64{1, 1}),
	landscape("beale", "a flat basin between steep walls", model.Beale, "1,1.5", 500, 5e-3, 0.05, [2]float64{3, 0.5}),
	landscape("himmelblau", "four minima, equally good", model.Himmelblau, "-0.5,-0.5", 150, 3e-3, 0.1,
		[2]float64{3, 2}, [2]float64{-2.805118, 3.131313}, [2]float64{-3.779310, -3.283186}, [2]float64{3.584428, -1.848127}),
	landscape("ravine", "a bowl 50 times steeper across than along", model.Ravine, "-4,1", 150, 0.025, 0.1, [2]float64{0, 0}),
	landscape("saddle", "a saddle between two minima", model.Saddle, "-1.5,0.001", 200, 0.05, 0.03, [2]float64{0, 1}, [2]float64{0, -1}),
}

func builtinNamed(name string) *Builtin {
	if i := slices.IndexFunc(Builtins, func(b Builtin) bool { return b.Name == name }); i >= 0 {
		return &Builtins[i]
	}
	return nil
}

func builtinData[T kernel.Float](ctx context.Context, name string, sparse bool, progress dataset.Progress) (*dataset.Data[T], error) {
	switch name {
	case "sigmoid":
		return dataset.NoisySigmoid[T](64), nil
	case "sigmoid-1024":
		return dataset.NoisySigmoid[T](1024), nil
	case "two-points":
		return dataset.TwoPoints[T](), nil
	case mnistPCA:
		return dataset.MNISTComponents[T](ctx, progress)
	case "mnist":
		return dataset.MNIST[T](ctx, sparse, progress)
	case "spiral":
		return dataset.Spiral[T](), nil
	}
	return &dataset.Data[T]{}, nil // a surface
}

// DefaultLanes are the nine lanes of a race that names none. The first three are on.
func (p *Setup) DefaultLanes() (lanes []string) {
	if p.IsSurface() {
		for _, o := range optim.Classic {
			lanes = append(lanes, o.Name)
		}
		return lanes
	}
	for _, name := range []string{"gd", "momentum", "nesterov"} {
		lanes = append(lanes, name+",batch=full", name+",batch=1", name+",batch="+BatchText(p.MiniBatch))
	}
	return lanes
}
