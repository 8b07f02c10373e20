package engine_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
	"descent/engine/dataset"
	tables "descent/engine/dataset/table"
	"descent/engine/history"
	"descent/engine/internal/fixture"
	"descent/engine/problem"
	"descent/engine/train"
)

// softmaxFile writes rows whose classes are drawn from a softmax model. Each feature
// has the given correlation with the one before it.
func softmaxFile(b *testing.B, rows, features, classes int, correlation float64) string {
	rng, weights := rand.New(rand.NewPCG(1, 2)), make([][]float64, classes)
	for k := range weights {
		for range features {
			weights[k] = append(weights[k], 2*rng.NormFloat64()/math.Sqrt(float64(features)))
		}
	}
	var cells []float32
	x, scores := make([]float64, features), make([]float64, classes)
	for range rows {
		value := rng.NormFloat64()
		for j := range x {
			value = correlation*value + math.Sqrt(1-correlation*correlation)*rng.NormFloat64()
			x[j], cells = value, append(cells, float32(value))
		}
		for k := range scores {
			scores[k] = floats.Dot(weights[k], x) - math.Log(rng.ExpFloat64()) // Gumbel noise makes the largest a softmax draw
		}
		cells = append(cells, float32(floats.MaxIdx(scores)))
	}
	header := tables.NumPyHeader("<f4", fmt.Sprintf("(%d, %d)", rows, features+1))
	contents, _ := binary.Append([]byte(header), binary.LittleEndian, cells)
	path := filepath.Join(b.TempDir(), "rows.npy")
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkToTheOptimum reports the compute time that lbfgs takes to come within 1e-4 of the lowest loss, on one core.
func BenchmarkToTheOptimum(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, correlation := range []float64{0, 0.9} {
		b.Run(fmt.Sprint("correlation=", correlation), func(b *testing.B) {
			path := softmaxFile(b, 40_000, 120, 6, correlation)
			p := fixture.Load(b, problem.Spec{Problem: path, File: dataset.Options{Holdout: new(0.0)}, Budget: epochs(200)})
			goal := analyze.FindOptimum(b.Context(), p).Loss + 1e-4
			ends := run(b, p, train.PerEpoch, "lbfgs")[0].Epochs
			needed := slices.IndexFunc(ends, func(end history.Point) bool { return end.TrainLoss <= goal })
			if needed < 0 {
				b.Fatalf("it ends at %v, above %v", ends.Last().TrainLoss, goal)
			}
			var times []float64
			for b.Loop() {
				times = append(times, 1e3*run(b, p.WithBudget(epochs(float64(needed))), train.AtEnd, "lbfgs")[0].Now.Seconds)
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(needed), "steps")
			b.ReportMetric(ends[needed].Passes, "passes")
			b.ReportMetric(times[len(times)/2], "ms")
			fixture.AgainstPeer(b, times[len(times)/2], "sklearn", "testdata/peer_optimum.py", path, fmt.Sprint(goal))
		})
	}
}
