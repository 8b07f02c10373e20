package train

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"descent/engine/dataset"
	"descent/engine/internal/fixture"
	"descent/engine/problem"
)

const benchRows = 20_000

func trialsEpochTime(b *testing.B, p *problem.Problem, texts ...string) float64 {
	return fixture.EpochTime(b, func(epochs float64) {
		q := p.WithBudget(problem.ForEpochs(epochs))
		if RunTrials(b.Context(), q, lanes(b, q, texts...), Watch{})[0].Diverged {
			b.Fatal("diverged")
		}
	})
}

// BenchmarkStack times an epoch of 16 trials that differ in their rate.
func BenchmarkStack(b *testing.B) {
	for _, c := range []struct {
		widths, model     string // as the peer and as we take them
		features, classes int
	}{
		{"12x1", "linear", 12, 2}, {"32x1", "linear", 32, 2}, {"100x1", "linear", 100, 2},
		{"54x7", "linear", 54, 7}, {"12x32x1", "mlp:32", 12, 2},
	} {
		p := sync.OnceValue(func() *problem.Problem {
			return fixture.Gaussian(b, benchRows, c.features, c.classes, problem.Spec{Model: c.model, Precision: 32})
		})
		for _, lane := range [][2]string{{"gd", "1"}, {"gd", "4"}, {"adam", "32"}, {"momentum", "256"}, {"adam", "full"}} {
			optimizer, batch := lane[0], lane[1]
			b.Run(c.widths+"/"+optimizer+"/"+batch, func(b *testing.B) {
				var texts []string
				for trial := range 16 {
					texts = append(texts, fmt.Sprintf("%s,batch=%s,lr=%de-4", optimizer, batch, 1+trial))
				}
				ours := trialsEpochTime(b, p(), texts...)
				args := []string{optimizer, strings.Replace(batch, "full", fmt.Sprint(benchRows), 1), fmt.Sprint(benchRows)}
				fixture.AgainstPeer(b, ours, "jax", "../testdata/peer_stack.py", append(args, strings.Split(c.widths, "x")...)...)
			})
		}
	}
}

// BenchmarkSparse times an epoch of logistic regression on rows of about 73 non-zeros.
func BenchmarkSparse(b *testing.B) {
	for _, features := range []int{47_000, 470_000} {
		b.Run(fmt.Sprint(features), func(b *testing.B) {
			path := fixture.SparseFile(b, benchRows, features, 73, 2)
			p := fixture.Load(b, problem.Spec{Problem: path, File: dataset.Options{Holdout: new(0.0)}})
			for _, optimizer := range []string{"gd,l2=1e-4", "adagrad"} {
				for _, batch := range []string{"1", "32", "256", "2048", "full"} {
					b.Run(optimizer+"/"+batch, func(b *testing.B) {
						ours := trialsEpochTime(b, p, optimizer+",lr=0.01,batch="+batch)
						if optimizer != "adagrad" && batch == "1" {
							fixture.AgainstPeer(b, ours, "sklearn", "../testdata/peer_sparse.py", path)
						}
					})
				}
			}
		})
	}
}
