package analyze_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
	"descent/engine/dataset"
	"descent/engine/internal/fixture"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
)

var allRegrets = flag.Bool("regrets", false, "measure the probe's regret for every problem, optimizer and batch size")

// A recipe makes a table whose target depends on its columns, with noise.
type recipe struct {
	name          string
	rows, columns int
	classes       int     // 0 for a number
	noise         float64 // beside a signal of about 1
	shared        float64 // how much of each column is common to all
	skew          float64 // columns are exp(skew·x), if it is not 0
	zeros         float64 // the share of cells that are 0
	lopsided      float64 // the first class's head start
	curved        bool
	scale         float64 // of the columns, which are then not standardised
	model         string
}

var recipes = []recipe{
	{name: "plain", rows: 300, columns: 5, noise: 0.5},
	{name: "lopsided and skewed", rows: 1500, columns: 12, classes: 2, noise: 0.3, skew: 1.5, lopsided: 2},
	{name: "correlated", rows: 400, columns: 20, noise: 0.1, shared: 4},
	{name: "three classes", rows: 150, columns: 4, classes: 3, noise: 0.2, shared: 1},
	{name: "separable", rows: 200, columns: 10, classes: 2},
	{name: "noisy", rows: 1000, columns: 8, classes: 2, noise: 3},
	{name: "skewed numbers", rows: 1000, columns: 8, noise: 0.5, skew: 2},
	{name: "wide", rows: 100, columns: 150, noise: 0.3},
	{name: "mostly zeros", rows: 1000, columns: 300, classes: 2, noise: 0.3, zeros: 0.97},
	{name: "huge columns", rows: 300, columns: 6, noise: 0.5, scale: 1000},
	{name: "large columns", rows: 500, columns: 6, classes: 3, noise: 0.5, scale: 50},
	{name: "tiny columns", rows: 300, columns: 6, classes: 2, noise: 0.5, scale: 0.02},
	{name: "curved", rows: 400, columns: 4, noise: 0.1, curved: true, model: "mlp:16"},
	{name: "curved classes", rows: 400, columns: 6, classes: 4, noise: 0.2, curved: true, model: "mlp:16,8"},
	{name: "long", rows: 12_000, columns: 10, noise: 1, shared: 1},
	{name: "long and lopsided", rows: 10_000, columns: 15, classes: 2, noise: 0.5, skew: 1.5, lopsided: 2.5},
	{name: "large", rows: 20_000, columns: 60, classes: 2, noise: 0.5, shared: 0.5},
}

func (r recipe) load(t testing.TB) *problem.Problem {
	rng := rand.New(rand.NewPCG(uint64(r.rows), uint64(r.columns)))
	weights := make([]float64, max(1, r.classes)*r.columns)
	for i := range weights {
		weights[i] = rng.NormFloat64() / math.Sqrt(float64(r.columns)*(1-r.zeros))
	}
	var text strings.Builder
	for range r.rows {
		common, outputs := rng.NormFloat64(), make([]float64, max(1, r.classes))
		for j := range r.columns {
			x := (rng.NormFloat64() + r.shared*common) / math.Hypot(1, r.shared)
			if rng.Float64() < r.zeros {
				x = 0
			}
			fmt.Fprintf(&text, "%.5g,", r.cell(x))
			if r.curved {
				x = math.Sin(2 * x)
			}
			for k := range outputs {
				outputs[k] += weights[k*r.columns+j] * x
			}
		}
		outputs[0] += r.lopsided
		for k := range outputs {
			outputs[k] += r.noise * rng.NormFloat64()
		}
		if r.classes == 0 {
			fmt.Fprintln(&text, outputs[0])
		} else {
			fmt.Fprintln(&text, floats.MaxIdx(outputs))
		}
	}
	path := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return fixture.Load(t, problem.Spec{Problem: path, Model: r.model, File: dataset.Options{NoStandardize: r.scale != 0}})
}

func (r recipe) cell(x float64) float64 {
	switch {
	case r.skew != 0:
		return math.Exp(r.skew * x)
	case r.scale != 0:
		return r.scale * x
	}
	return x
}

func filled(t testing.TB, p *problem.Problem, lane string) problem.LaneSpec {
	s, err := problem.ParseLane(lane)
	if err == nil {
		s, err = p.Fill(s)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func finalLosses(ctx context.Context, p *problem.Problem, specs ...problem.LaneSpec) (losses []float64) {
	for _, result := range train.RunTrials(ctx, p, specs, train.Watch{}) {
		loss := result.End().TrainLoss
		if result.Diverged {
			loss = math.Inf(1)
		}
		losses = append(losses, loss)
	}
	return losses
}

// regret is how far above the ladder's best loss the probed rate ends, as a share of
// the way from there to guessing. The ladder is eight decades round the probed rate.
func regret(ctx context.Context, p *problem.Problem, s problem.LaneSpec) (share, probed, best float64) {
	const rungs = 24
	probed = analyze.ChooseRate(ctx, p, s)
	var ladder []problem.LaneSpec
	for i := range rungs {
		ladder = append(ladder, s.WithRate(analyze.Rung(analyze.RungOf(probed)+i-rungs/2)))
	}
	losses := finalLosses(ctx, p, ladder...)
	lowest := floats.MinIdx(losses)
	own := finalLosses(ctx, p, s.WithRate(probed))[0]
	if own <= losses[lowest] {
		return 0, probed, probed
	}
	return (own - losses[lowest]) / math.Abs(p.Baseline-losses[lowest]), probed, ladder[lowest].Rate()
}

func TestRegret(t *testing.T) {
	const quickCells, usual, worst = 20_000, 0.05, 0.25
	rng := rand.New(rand.NewPCG(1, 2))
	var cases, over int
	highest := 0.0
	for _, r := range recipes {
		if !*allRegrets && r.rows*r.columns > quickCells {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			p := r.load(t)
			for _, o := range optim.All {
				for _, batch := range []string{"1", "32", "full"} {
					quick := rng.IntN(8) == 0 && batch != "1"
					if o.LineSearch || !*allRegrets && !quick {
						continue
					}
					s := filled(t, p, o.Name+",batch="+batch)
					if s.HasRate() {
						continue
					}
					share, probed, best := regret(t.Context(), p, s)
					cases, highest = cases+1, max(highest, share)
					if share > usual {
						over++
						t.Logf("%s at batch %s: %.0f%% at %g, where %g is best", o.Name, batch, 100*share, probed, best)
					}
				}
			}
		})
	}
	t.Logf("%d of %d are over 5%%, and the highest is %.0f%%", over, cases, 100*highest)
	if 10*over > cases || highest > worst {
		t.Error("want under 5% in nine cases of ten, and never over 25%")
	}
}

func TestFullBatchesOnALopsidedTable(t *testing.T) {
	p := recipes[1].load(t)
	for _, lane := range []string{"adam,batch=full", "gd"} {
		if share, probed, best := regret(t.Context(), p, filled(t, p, lane)); share > 0.05 {
			t.Errorf("%s has a regret of %v at %v, where %v is best", lane, share, probed, best)
		}
	}
}

func TestAProbeEndsWithItsContext(t *testing.T) {
	p := recipes[0].load(t)
	ctx, cancel := context.WithCancel(t.Context())
	steps := 0
	quitter := optim.Optimizer{Name: "quitter", Rule: func(*optim.State[float64], optim.Values) optim.Step[float64] {
		return func(optim.Objective[float64], float64) {
			steps++
			cancel()
		}
	}}
	s, err := p.Fill(problem.LaneSpec{Optimizer: &quitter})
	if err != nil {
		t.Fatal(err)
	}
	if analyze.ChooseRate(ctx, p, s); steps != 1 {
		t.Errorf("%d steps were taken", steps)
	}
}

// BenchmarkProbe times the probes of a file's default lanes, one after another.
func BenchmarkProbe(b *testing.B) {
	p := recipe{rows: 20_000, columns: 100, classes: 2, noise: 0.5}.load(b)
	for name, lanes := range map[string][]string{"on": p.DefaultLanes()[:3], "all": p.DefaultLanes()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, lane := range lanes {
					analyze.ChooseRate(b.Context(), p, filled(b, p, lane))
				}
			}
		})
	}
}

func TestProbedRatesOnFormulas(t *testing.T) {
	for formula, want := range map[string]struct{ low, high float64 }{
		"x^2+10*y^2-3":   {-3, -2.999},
		"1e6*x^2+y^2":    {0, 10},
		"x^3-3*x":        {-2, -1.999}, // it settles, and doesn't run off downhill
		"1e-8*(x^2+y^2)": {0, 1e-12},
		"abs(x)+abs(y)":  {0, 0.1},
		"x*y":            {-1e9, -1},
		"log(x)":         {-5, math.Log(2)},
		"x-2*sqrt(x)+y":  {-1e9, 0},
	} {
		p := fixture.Load(t, problem.Spec{Problem: formula})
		for _, lane := range []string{"gd", "momentum", "adam"} {
			s := filled(t, p, lane)
			s = s.WithRate(analyze.ChooseRate(t.Context(), p, s))
			if loss := finalLosses(t.Context(), p, s)[0]; !(loss > want.low-1e-9 && loss < min(want.high, p.Start.TrainLoss)) {
				t.Errorf("%s: %s goes from %v to %v", formula, s, p.Start.TrainLoss, loss)
			}
		}
	}
}

func TestAProbedRateSettlesAmongSeveralMinima(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "sin(3*x) + x^2/4 + y^2"})
	const stable = 0.147 // 2(1 + γ)/((1 + 2γ)λ), where λ is 9.2 at the second lowest minimum
	if rate := analyze.ChooseRate(t.Context(), p, filled(t, p, "nesterov")); rate > stable || rate < stable/10 {
		t.Errorf("nesterov gets the rate %v", rate)
	}
}

func TestAProbeEndsWhereNoRateMakesADifference(t *testing.T) {
	for _, spec := range []problem.Spec{{Problem: "0*x+0*y"}, {Problem: "x^2+y^2", Init: "0,0"}} {
		p := fixture.Load(t, spec)
		if rate := analyze.ChooseRate(t.Context(), p, filled(t, p, "gd")); rate < 1e-3 || rate > 10 {
			t.Errorf("%s gets the rate %v", spec.Problem, rate)
		}
	}
}
