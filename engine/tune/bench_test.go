package tune_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"descent/engine/problem"
	"descent/engine/tune"
)

// BenchmarkSearch times whole searches on 20,000 rows, without reading the file.
func BenchmarkSearch(b *testing.B) {
	for _, columns := range []int{12, 100} {
		b.Run(fmt.Sprint(columns), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 2))
			var text strings.Builder
			for range 20_000 {
				target := 2 * rng.NormFloat64()
				for j := range columns {
					x := rng.NormFloat64()
					target += float64(j%3-1) * x
					fmt.Fprintf(&text, "%.4f,", x)
				}
				fmt.Fprintf(&text, "%.4f\n", target)
			}
			path := filepath.Join(b.TempDir(), "data.csv")
			if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
				b.Fatal(err)
			}
			p, err := problem.LoadToValidate(b.Context(), problem.Spec{Problem: path}, nil, nil)
			if err != nil {
				b.Fatal(err)
			}
			trials := 0
			for b.Loop() {
				s, err := tune.Start(b.Context(), p)
				if err != nil {
					b.Fatal(err)
				}
				<-s.Ended()
				done, _ := s.State().Count()
				trials += done
			}
			b.ReportMetric(float64(trials)/b.Elapsed().Seconds(), "trials/s")
		})
	}
}
