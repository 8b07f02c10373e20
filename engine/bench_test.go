package engine_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/problem"
	"descent/engine/train"
)

// gaussian returns a problem of random rows and classes, read from a .npy stream.
func gaussian(t testing.TB, rows, features, classes int, spec problem.Spec) *problem.Problem {
	rng, values := rand.New(rand.NewPCG(1, 2)), make([]float32, 0, rows*(features+1))
	for range rows {
		for range features {
			values = append(values, float32(rng.NormFloat64()))
		}
		values = append(values, float32(rng.IntN(classes)))
	}
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", rows, features+1))
	file, _ := binary.Append([]byte("\x93NUMPY\x01\x00\x76\x00"+header), binary.LittleEndian, values)
	spec.Problem, spec.File = "-", dataset.Options{Task: dataset.Classification, Holdout: new(0.0)}
	p, err := problem.Load(t.Context(), spec, bytes.NewReader(file), nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// epochTime reports the median wall time of an epoch of some lanes, and returns it in ms.
func epochTime(b *testing.B, p *problem.Problem, detail train.Detail, lanes ...string) float64 {
	var times []float64
	for epochs := 2.0; b.Loop(); {
		from := lineup(b, p.WithBudget(problem.Budget{Clock: problem.Epochs, Amount: epochs}), lanes...)
		began := time.Now()
		if end := engine.Run(b.Context(), p, from, detail, nil); end.Lanes[0].Diverged {
			b.Fatal("diverged")
		}
		seconds := time.Since(began).Seconds() / epochs
		times, epochs = append(times, 1e3*seconds), float64(max(20, int(0.15/seconds)))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2], "ms/epoch")
	return times[len(times)/2]
}

// againstJAX reports JAX's time over ours, if DESCENT_PYTHON names a Python that has jax and optax.
func againstJAX(b *testing.B, ours float64, rule, batch, shape string) {
	python := os.Getenv("DESCENT_PYTHON")
	if python == "" {
		return
	}
	args := append([]string{"testdata/peer.py", rule, strings.Replace(batch, "full", "999999999", 1)}, strings.Split(shape, "x")...)
	out, err := exec.Command(python, args...).Output()
	peer, parseErr := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err != nil || parseErr != nil {
		b.Fatal(err, parseErr)
	}
	b.ReportMetric(peer, "jax-ms")
	b.ReportMetric(peer/ours, "x-jax")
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
	return sync.OnceValue(func() *problem.Problem { return load(b, spec) })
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
			return gaussian(b, shape[0], shape[1], shape[2], problem.Spec{Precision: 32, Reduction: "sum"})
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
				epochTime(b, load(b, problem.Spec{Problem: "mnist-pca"}), c.detail, c.lanes...)
			})
		}
	}
}

func BenchmarkSigmoidSteps(b *testing.B) {
	p, steps, seconds := load(b, problem.Spec{}), 0, 0.0
	for b.Loop() {
		l := engine.Run(b.Context(), p, lineup(b, p, "sgd"), train.PerEpoch, nil).Lanes[0]
		steps, seconds = steps+l.Now.Step, seconds+l.Now.Seconds
	}
	b.ReportMetric(float64(steps)/seconds/1e6, "Msteps/s")
}

func BenchmarkPrepareMNISTPCA(b *testing.B) {
	for b.Loop() {
		load(b, problem.Spec{Problem: "mnist-pca"})
	}
}
