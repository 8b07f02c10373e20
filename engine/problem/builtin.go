package problem

import (
	"context"
	"slices"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/optim"
)

// A Builtin is a problem that needs no file.
type Builtin struct {
	Name, About string
	recipe      Spec
	miniBatch   int
	l2          float64
	rates       Rates
	formula     string // of a surface, whose lowest loss is 0
	minima      [][2]float64
}

func classic(rate float64) Rates {
	return Rates{Usual: map[string]float64{"gd": rate, "momentum": rate, "nesterov": rate}}
}

// mnistRates are for summed gradients. The inputs are white, so at the start the loss
// curves by N/10 at the most, and plain descent on all the rows gets about 1 over that.
var mnistRates = Rates{
	Usual: map[string]float64{"gd": 1e-3, "momentum": 1e-4, "nesterov": 1e-4},
	Large: map[string]float64{"gd": 2e-4, "momentum": 5e-5, "nesterov": 5e-5},
}

// surfaceRates gives the adaptive lanes one rate that makes for a path worth
// watching, where a probe would pick the fastest leap.
func surfaceRates(rate, adaptiveRate float64) Rates {
	rates := classic(rate)
	for _, name := range []string{"rmsprop", "adam", "adamw", "nadam"} {
		rates.Usual[name] = adaptiveRate
	}
	return rates
}

func surfaceRecipe(start string, steps float64) Spec {
	return Spec{Init: start, Budget: ForEpochs(steps), Precision: 64}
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
		Name: "two-points", About: "the same neuron on just two points",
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
		miniBatch: 500, l2: 0.01, rates: mnistRates,
	},
	{
		Name: "mnist", About: "60,000 handwritten digits, 784 pixels each",
		recipe: Spec{Model: "linear", Budget: ForEpochs(20), Precision: 32}, miniBatch: 128,
	},
	{
		Name: "spiral", About: "two interleaved classes and a small MLP",
		recipe: Spec{Model: "mlp:16,16", Activation: "tanh", Budget: ForEpochs(300), Precision: 64}, miniBatch: 16,
	},
	{
		Name: "rosenbrock", About: "a long curved valley",
		formula: "(1 - x)^2 + 100*(y - x^2)^2", minima: [][2]float64{{1, 1}},
		recipe: surfaceRecipe("-1.5,2", 2000), rates: surfaceRates(5e-4, 0.05),
	},
	{
		Name: "beale", About: "a flat basin between steep walls",
		formula: "(1.5 - x + x*y)^2 + (2.25 - x + x*y^2)^2 + (2.625 - x + x*y^3)^2", minima: [][2]float64{{3, 0.5}},
		recipe: surfaceRecipe("1,1.5", 500), rates: surfaceRates(5e-3, 0.05),
	},
	{
		Name: "himmelblau", About: "four minima, equally good",
		formula: "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
		minima:  [][2]float64{{3, 2}, {-2.805118, 3.131313}, {-3.779310, -3.283186}, {3.584428, -1.848127}},
		recipe:  surfaceRecipe("-0.5,-0.5", 150), rates: surfaceRates(3e-3, 0.1),
	},
	{
		Name: "ravine", About: "a bowl 50 times steeper across than along",
		formula: "(x^2 + 50*y^2)/2", minima: [][2]float64{{0, 0}},
		recipe: surfaceRecipe("-4,1", 150), rates: surfaceRates(0.025, 0.1),
	},
	{
		Name: "saddle", About: "a saddle between two minima",
		formula: "x^2/2 + (y^2 - 1)^2/4", minima: [][2]float64{{0, 1}, {0, -1}},
		recipe: surfaceRecipe("-1.5,0.001", 200), rates: surfaceRates(0.05, 0.03),
	},
	{
		Name: "trap", About: "a shallow minimum on the way to a deep one",
		formula: "(x - 1)^2*(9*x^2 + 22*x + 17)/36 + y^2/2", minima: [][2]float64{{1, 0}, {-1, 0}},
		recipe: surfaceRecipe("-2,1", 200), rates: surfaceRates(0.03, 0.05),
	},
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
	}
	return dataset.Spiral[T](), nil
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
