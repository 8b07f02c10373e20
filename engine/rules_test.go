package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
	"descent/engine/internal/fixture"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/rule"
	"descent/engine/train"
)

func ruleFile(t testing.TB, source string) string {
	path := filepath.Join(t.TempDir(), "My.rule")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestACopyOfAdamIsProbedAndTrainedAsAdamIs(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "testdata/classes.csv", Model: "mlp:5", Precision: 64, Budget: epochs(5)})
	const keys = ",batch=8,beta1=0.8,l2=0.01"
	lanes := run(t, p, train.AtEnd, "adam"+keys, ruleFile(t, optim.Adam.File.Source)+keys)
	original, copied := lanes[0], lanes[1]
	if !copied.AutoRate || copied.Spec.Rate() != original.Spec.Rate() ||
		!floats.EqualApprox(copied.Now.Values.Params(), original.Now.Values.Params(), 1e-9) {
		t.Errorf("%s ends at %v, and %s at %v", copied.Spec, copied.Curve.Last(), original.Spec, original.Curve.Last())
	}
}

func TestTheInspectorsLinesEndWhereTheStepDid(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "testdata/classes.csv", Model: "mlp:3", Precision: 64, Reduction: "sum"})
	for _, o := range optim.All {
		if o.File == nil {
			continue
		}
		for _, taken := range []float64{1, 9} {
			q := p.WithBudget(steps(taken))
			in := analyze.Inspect(t.Context(), q, run(t, q, train.AtEnd, o.Name+",batch=7,lr=0.05,l2=0.1,clip=1,warmup=20")[0])
			i := slices.IndexFunc(in.Lines, func(l rule.Worked) bool { return l.Name == rule.Theta })
			if !floats.EqualApprox(in.Lines[i].After.Numbers, in.After.Theta, 1e-12) {
				t.Errorf("%s, step %v: explained as %v, but went to %v", o.Name, taken, in.Lines[i].After, in.After.Theta)
			}
			if ahead := o == &optim.Nesterov || o == &optim.ScheduleFree; ahead != (in.LookAhead != nil) {
				t.Errorf("%s looked ahead to %v", o.Name, in.LookAhead)
			}
		}
	}
}

func TestLanesOfRuleFiles(t *testing.T) {
	const step = "theta = theta - lr*g\n"
	for _, c := range []struct{ source, keys, want string }{
		{"key Gain = 2\n" + step, ",gain=3", "My.rule,Gain=3,schedule=constant"},
		{"key lr = 0.5\n" + step, "", "My.rule,lr=0.5,schedule=constant"},
		{"theta = theta - g", "", "My.rule,lr=1,schedule=constant"},
		{"\ufeff" + step, "", "My.rule,schedule=constant"},
		{"\xff\xfe" + strings.Join(strings.Split(step, ""), "\x00") + "\x00", "", "My.rule,schedule=constant"},
		{step, ",beta1=0.8", `has no key "beta1"`},
		{"key batch = 2\n" + step, "", "line 1, column 5: the lane has a key batch already"},
		{strings.Repeat(step, 1000), "", "may have 16384 bytes"},
	} {
		spec, err := problem.ParseLane(ruleFile(t, c.source) + c.keys)
		got := fmt.Sprint(err)
		if err == nil {
			got = spec.String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.30q: got %s, want %s", c.source, got, c.want)
		}
	}
	for text, want := range map[string]string{"gone.rule": "can't read the rule file", "adma": "unknown optimizer", ".": "ordinary file"} {
		if _, err := problem.ParseLane(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// BenchmarkAdamFromItsFile reports the compute time from the rule file over that with the fused kernel.
func BenchmarkAdamFromItsFile(b *testing.B) {
	path := ruleFile(b, optim.Adam.File.Source)
	for _, spec := range []problem.Spec{{Problem: "mnist-pca"}, {Problem: "mnist", Model: "mlp:128"}} {
		loaded := lazily(b, spec)
		for _, batch := range benchBatches {
			b.Run(spec.Problem+"/"+batch, func(b *testing.B) {
				p := loaded().WithBudget(epochs(1))
				if batch == "1" {
					p = p.WithBudget(steps(10_000))
				}
				seconds := func(optimizer string) float64 {
					return run(b, p, train.AtEnd, optimizer+",lr=1e-4,l2=0.01,batch="+batch)[0].Now.Seconds
				}
				var ratios []float64
				for b.Loop() {
					ratios = append(ratios, seconds(path)/seconds("adam"))
				}
				slices.Sort(ratios)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(ratios[len(ratios)/2], "x-fused")
			})
		}
	}
}
