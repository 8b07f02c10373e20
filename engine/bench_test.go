package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"descent/engine"
	"descent/engine/internal/fixture"
	"descent/engine/kernel"
	"descent/engine/problem"
	"descent/engine/train"
)

func epochTime(b *testing.B, p *problem.Problem, detail train.Detail, lanes ...string) float64 {
	return fixture.EpochTime(b, func(epochs float64) {
		from := lineup(b, p.WithBudget(problem.ForEpochs(epochs)), lanes...)
		if end := engine.Run(b.Context(), p, from, detail, nil); end.Lanes[0].Diverged {
			b.Fatal("diverged")
		}
	})
}

func againstJAX(b *testing.B, ours float64, rule, batch, shape string) {
	args := append([]string{rule, strings.Replace(batch, "full", "999999999", 1)}, strings.Split(shape, "x")...)
	fixture.AgainstPeer(b, ours, "jax", "testdata/peer.py", args...)
}

// peak is the multiply-adds a millisecond of a product that stays in registers
// and the first-level cache: the most that a core can do.
func peak() (best float64) {
	const repeats = 1000
	c, b := kernel.NewMatrix[float32](5, 64), kernel.NewMatrix[float32](1, 64)
	a, rows := kernel.Weights[float32]{Data: make([]float32, 1000), Step: 1}, make([]int32, 1000)
	for range 20 {
		began := time.Now()
		for range repeats {
			kernel.Combine(&c, kernel.Write{}, &a, &b, rows)
		}
		best = max(best, float64(repeats*len(c.Data)*len(rows))/(1e3*time.Since(began).Seconds()))
	}
	return best
}

func linearEpoch(b *testing.B, p *problem.Problem, batch string) {
	ms := epochTime(b, p, train.AtEnd, "gd,lr=1e-4,l2=0.01,batch="+batch)
	b.ReportMetric(100*float64(2*p.TrainRows*p.Parameters)/ms/peak(), "%peak")
	againstJAX(b, ms, "gd", batch, fmt.Sprintf("%dx%dx%d", p.TrainRows, len(p.Features), len(p.Classes)))
}

// lazily loads a problem only if a benchmark that needs it is selected.
func lazily(b *testing.B, spec problem.Spec) func() *problem.Problem {
	return sync.OnceValue(func() *problem.Problem { return fixture.Load(b, spec) })
}

var benchBatches = []string{"1", "32", "500", "full"}

func BenchmarkEpoch(b *testing.B) {
	pca, mlp := lazily(b, problem.Spec{Problem: "mnist-pca"}), lazily(b, problem.Spec{Problem: "mnist", Model: "mlp:128"})
	for _, batch := range benchBatches {
		b.Run("mnist-pca/"+batch, func(b *testing.B) {
			linearEpoch(b, pca(), batch)
		})
	}
	for _, batch := range []string{"32", "128", "full"} {
		b.Run("mlp/"+batch, func(b *testing.B) {
			againstJAX(b, epochTime(b, mlp(), train.AtEnd, "adam,lr=0.001,batch="+batch), "adam", batch, "60000x784x128x10")
		})
	}
	for _, shape := range [][3]int{{30011, 20, 2}, {30011, 21, 29}, {20011, 54, 7}, {15013, 257, 3}, {10007, 617, 26}, {9001, 999, 2}, {9001, 1000, 30}} {
		name := fmt.Sprintf("%dx%dx%d", shape[0], shape[1], shape[2])
		p := sync.OnceValue(func() *problem.Problem {
			return fixture.Gaussian(b, shape[0], shape[1], shape[2], problem.Spec{Precision: 32, Reduction: "sum"})
		})
		for _, batch := range benchBatches {
			b.Run(name+"/"+batch, func(b *testing.B) {
				linearEpoch(b, p(), batch)
			})
		}
	}
}

func BenchmarkRules(b *testing.B) {
	p := lazily(b, problem.Spec{Problem: "mnist-pca"})
	for _, rule := range []string{"gd", "momentum", "nesterov", "adam"} {
		b.Run(rule, func(b *testing.B) { epochTime(b, p(), train.AtEnd, rule+",batch=1,lr=1e-5") })
	}
}

func BenchmarkCores(b *testing.B) {
	for _, c := range []struct {
		name   string
		detail train.Detail
		lanes  []string
	}{
		{"full", train.AtEnd, []string{"gd"}},
		{"full-evaluated", train.PerEpoch, []string{"gd"}},
		{"two-lanes", train.PerEpoch, []string{"gd,batch=32", "momentum,batch=32"}},
	} {
		for _, cores := range []int{1, 2} {
			b.Run(fmt.Sprint(c.name, "/cores=", cores), func(b *testing.B) {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
				epochTime(b, fixture.Load(b, problem.Spec{Problem: "mnist-pca"}), c.detail, c.lanes...)
			})
		}
	}
}

func BenchmarkSigmoidSteps(b *testing.B) {
	p, steps, seconds := fixture.Load(b, problem.Spec{}), 0, 0.0
	for b.Loop() {
		l := engine.Run(b.Context(), p, lineup(b, p, "sgd"), train.PerEpoch, nil).Lanes[0]
		steps, seconds = steps+l.Now.Step, seconds+l.Now.Seconds
	}
	b.ReportMetric(float64(steps)/seconds/1e6, "Msteps/s")
}

func BenchmarkPrepareMNISTPCA(b *testing.B) {
	for b.Loop() {
		fixture.Load(b, problem.Spec{Problem: "mnist-pca"})
	}
}
