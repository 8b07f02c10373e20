package trained_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/dataset/table"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/engine/train"
	"descent/engine/trained"
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A row has cells of every kind, and targets of every kind.
type row struct {
	size, day, shop string
	amount          float64
	class           int // of three
}

func rowsOf(n, shops int, seed uint64) (rows []row) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		size, shop := random.NormFloat64(), random.IntN(shops)
		amount := 500 + 40*size + 30*float64(shop%3) + 10*random.NormFloat64()
		r := row{
			size: fmt.Sprintf("$%.2f", 100+10*size), day: fmt.Sprintf("%d/3/2024", 1+random.IntN(28)), shop: fmt.Sprint("shop ", shop),
			amount: amount, class: min(max(int(amount-470)/40, 0), 2),
		}
		if i%9 == 0 {
			r.size, r.shop = "", ""
		}
		rows = append(rows, r)
	}
	return rows
}

func linesOf(header string, rows []row, line func(row) string) string {
	lines := []string{header}
	for _, r := range rows {
		lines = append(lines, line(r))
	}
	return strings.TrimSpace(strings.Join(lines, "\n")) + "\n"
}

func tableOf(rows []row, target func(row) float64) string {
	return linesOf("size,y,day,shop", rows, func(r row) string { return fmt.Sprint(r.size, ",", target(r), ",", r.day, ",", r.shop) })
}

func amount(r row) float64       { return r.amount }
func share(r row) float64        { return r.amount / 1000 }
func threeClasses(r row) float64 { return float64(r.class) }
func twoClasses(r row) float64   { return float64(min(r.class, 1)) }

func race(t testing.TB, spec problem.Spec) (*problem.Problem, engine.Snapshot) {
	if spec.Lanes == nil {
		spec.Lanes = []string{"adam,batch=16,lr=0.02"}
	}
	if spec.Budget.Clock == "" {
		spec.Budget = problem.ForEpochs(5)
	}
	p := must(problem.Load(t.Context(), spec, nil, nil))
	return p, engine.Run(t.Context(), p, must(engine.Lineup(p)), train.PerEpoch, nil)
}

// reopened is the best lane of a race after saving it, with its training file gone.
func reopened(t testing.TB, spec problem.Spec) trained.Model {
	_, end := race(t, spec)
	save := filepath.Join(t.TempDir(), "race.descent")
	if err := store.Write(save, end); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(spec.Problem); err != nil {
		t.Fatal(err)
	}
	return must(trained.Best(must(store.Read(save))))
}

func predict(t testing.TB, m trained.Model, content string) (all []trained.Prediction, err error) {
	_, err = m.Predict(t.Context(), dataset.Options{Path: "-"}, strings.NewReader(content), func(p trained.Prediction) error {
		p.Shares = slices.Clone(p.Shares)
		all = append(all, p)
		return nil
	})
	return all, err
}

// expectTestScores checks that predictions for the test rows have the lane's own test figures.
func expectTestScores(t *testing.T, m trained.Model, content string, rows []row, target func(row) float64) {
	t.Helper()
	predictions, err := predict(t, m, content)
	if err != nil || len(predictions) != len(rows) {
		t.Fatalf("%d predictions for %d rows: %v", len(predictions), len(rows), err)
	}
	var squares, entropy, wrong float64
	n := float64(len(rows))
	for i, p := range predictions {
		if y := target(rows[i]); !m.Classifies() {
			squares += (p.Value - y) * (p.Value - y) / n
		} else {
			entropy -= math.Log(p.Shares[int(y)]) / n
			wrong += math.Min(1, math.Abs(float64(p.Class)-y)) / n
		}
	}
	want := m.Lane.Curve.Last()
	if math.Abs(math.Sqrt(squares)+wrong-want.TestError) > 1e-9 || m.Classifies() && math.Abs(entropy-want.TestLoss) > 1e-9 {
		t.Errorf("RMSE %v, error %v and loss %v, but the lane has %+v", math.Sqrt(squares), wrong, entropy, want)
	}
}

func TestPredictionsHaveTheTestRowsScores(t *testing.T) {
	for name, c := range map[string]struct {
		target func(row) float64
		shops  int
		spec   problem.Spec
	}{
		"regression":    {amount, 3, problem.Spec{}},
		"two classes":   {twoClasses, 3, problem.Spec{Model: "mlp:5,4", Activation: "tanh"}},
		"three classes": {threeClasses, 20, problem.Spec{File: dataset.Options{Scale: dataset.ScaleStandard}}},
		"components":    {amount, 90, problem.Spec{File: dataset.Options{PCA: 70}}},
		"sparse":        {threeClasses, 150, problem.Spec{Model: "mlp:4"}},
		"sigmoid":       {share, 3, problem.Spec{Model: "sigmoid"}},
	} {
		t.Run(name, func(t *testing.T) {
			tested := rowsOf(1100, c.shops+2, 2)
			c.spec.Problem, c.spec.File.Test = write(t, tableOf(rowsOf(600, c.shops, 1), c.target)), write(t, tableOf(tested, c.target))
			m := reopened(t, c.spec)
			for _, content := range []string{
				tableOf(tested, c.target),
				linesOf("Shop,extra,day,size", tested, func(r row) string { return fmt.Sprint(r.shop, ",x,", r.day, ",", r.size) }),
			} {
				expectTestScores(t, m, content, tested, c.target)
			}
		})
	}
}

func TestPredictionsWithoutNames(t *testing.T) {
	rows := rowsOf(200, 4, 1)
	for _, formats := range [][2]string{{"%.3[1]f,%[2]v,%[3]d", "%.3[1]f,%[3]d"}, {"%[2]v 2:%.3[1]f 90:%[3]d", "0 2:%.3[1]f 90:%[3]d 95:1"}} {
		written := func(format string) string {
			return linesOf("", rows, func(r row) string { return fmt.Sprintf(format, r.amount, twoClasses(r), len(r.size)) })
		}
		file := dataset.Options{Test: write(t, written(formats[0]))}
		if strings.Contains(formats[0], ",") {
			file.Target = "2"
		}
		m := reopened(t, problem.Spec{Problem: write(t, written(formats[0])), File: file})
		for _, format := range formats {
			expectTestScores(t, m, written(format), rows, twoClasses)
		}
	}
}

func TestRowsThatDoNotFitAreNamed(t *testing.T) {
	m := reopened(t, problem.Spec{Problem: write(t, tableOf(rowsOf(100, 3, 1), amount))})
	for content, want := range map[string]string{
		"size,other\n$1,2\n":                           "day, shop",
		"size,day,shop,shop\n$1,1/3/2024,a,b\n":        `several columns are named "shop"`,
		"size,day,shop\n$1,1/3/2024,a\nbig,1/3/2024,a": "line 3, column 1 (size)",
	} {
		if _, err := predict(t, m, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", content, err, want)
		}
	}
	// Alone, 1/3/2024 could be in January.
	alone := must(predict(t, m, "day,shop,size\n1/3/2024,shop 1,$90\n"))
	among := must(predict(t, m, "day,shop,size\n2024-03-01,shop 1,$90\n,,\n"))
	if len(alone) != 1 || len(among) != 2 || alone[0].Value != among[0].Value {
		t.Errorf("%v and %v", alone, among)
	}
}

func TestPick(t *testing.T) {
	_, end := race(t, problem.Spec{
		Problem: write(t, tableOf(rowsOf(100, 3, 1), amount)), Lanes: []string{"gd,lr=1e-5", "gd,lr=1e9", "gd,lr=0.05", "gd,lr=1e-4"},
	})
	if best, asked := must(trained.Best(end)), must(trained.Pick(end, 4)); best.Number != 3 || asked.Lane.Spec.Rate() != 1e-4 {
		t.Errorf("picked lane %d, and for 4 %v", best.Number, asked.Lane.Spec)
	}
	_, surface := race(t, problem.Spec{Problem: "beale", Lanes: []string{"gd"}})
	for want, err := range map[string]error{
		"diverged": errorOf(trained.Pick(end, 2)), "1 to 4": errorOf(trained.Pick(end, 5)), "surface": errorOf(trained.Best(surface)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func errorOf[V any](_ V, err error) error { return err }

func TestExportHoldsTheModelAndTheData(t *testing.T) {
	const hostile = `""";import os #`
	content := `"` + strings.ReplaceAll(hostile, `"`, `""`) + `",y` + "\n1,10\n3,30\n1,12\n3,28.5\n"
	p, end := race(t, problem.Spec{Problem: write(t, content), Init: "0.5,0.25", File: dataset.Options{Holdout: new(0.0)}})
	m, folder := must(trained.Best(end)), filepath.Join(t.TempDir(), "out")
	must(m.Export(t.Context(), folder, p))
	must(m.Export(t.Context(), folder, p)) // over itself

	var described struct {
		Features    []string
		Preparation struct{ Features []dataset.Column }
		Layers      []struct {
			Weights [][]float64
			Biases  []float64
		}
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(folder, trained.ModelFile))), &described); err != nil {
		t.Fatal(err)
	}
	params := slices.Concat(described.Layers[0].Weights[0], described.Layers[0].Biases)
	if described.Features[0] != hostile || described.Preparation.Features[0].Mean != 2 || !slices.Equal(params, m.Lane.Now.Values.Params()) {
		t.Errorf("%+v", described)
	}
	arrays := must(table.Read(t.Context(), table.Input{Path: filepath.Join(folder, trained.DataFile)}))
	if x, y := arrays.Values(0), arrays.Labels.Values(0); !slices.Equal(x, []float64{-1, 1, -1, 1}) || math.Abs(m.Target.Original(y[3])-28.5) > 1e-12 {
		t.Errorf("the rows are %v and the targets %v", x, y)
	}

	path := filepath.Join(folder, trained.ScriptFile)
	script := string(must(os.ReadFile(path)))
	if strings.Contains(script, "import os") || !strings.Contains(script, "torch.optim.Adam(") {
		t.Error(script)
	}
	if err := os.WriteFile(path, []byte(script+"# mine\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Export(t.Context(), folder, p); err == nil || !strings.HasSuffix(string(must(os.ReadFile(path))), "# mine\n") {
		t.Errorf("an edited script should be left alone: %v", err)
	}
}

func TestExportLosesNoData(t *testing.T) {
	rows := write(t, "x,y\n1,10\n3,30\n1,12\n3,28.5\n")
	p, end := race(t, problem.Spec{Problem: rows, File: dataset.Options{Holdout: new(0.0)}})
	m, folder := must(trained.Best(end)), t.TempDir()
	must(m.Export(t.Context(), folder, p))
	path := filepath.Join(folder, trained.DataFile)
	wantRefusal := func(m trained.Model, p *problem.Problem, want string) {
		t.Helper()
		before := must(os.ReadFile(path))
		_, err := m.Export(t.Context(), folder, p)
		if err == nil || !strings.Contains(err.Error(), want) || !slices.Equal(before, must(os.ReadFile(path))) {
			t.Errorf("want %q and the data as it was: %v", want, err)
		}
	}
	wantRefusal(m, nil, "only copy")

	onExport, end := race(t, problem.Spec{Problem: path, File: dataset.Options{Holdout: new(0.0)}})
	wantRefusal(must(trained.Best(end)), onExport, "reads its data from")

	must(path, os.WriteFile(path, []byte("mine"), 0o600))
	wantRefusal(m, p, "not as an export left it")
}

// edited trains a lane, and changes its rate and its batch size on the way, once in mid-epoch.
func edited(t testing.TB, p *problem.Problem, each func(l *train.Lane)) engine.Snapshot {
	start := must(engine.Lineup(p))
	l := &start.Lanes[0]
	runner := train.NewRunner(t.Context(), p, l.Spec, train.PerEpoch)
	for !l.Done() {
		switch l.Now.Step {
		case 3:
			l.Edit(func(e *train.Edit) { e.Factor = 0.5 })
		case 7:
			l.Edit(func(e *train.Edit) { e.Batch = 34 })
		}
		each(l)
		runner.Advance(l, train.UntilStep(l.Now.Step+1), time.Now().Add(time.Minute))
	}
	runner.Settle(l)
	return start
}

func TestStretchesHaveEveryStepsRate(t *testing.T) {
	spec := problem.Spec{
		Problem: write(t, tableOf(rowsOf(100, 3, 1), amount)), Lanes: []string{"gd,batch=15,lr=0.1,schedule=linear"}, Budget: problem.ForEpochs(6),
	}
	var want, got []float64
	end := edited(t, must(problem.Load(t.Context(), spec, nil, nil)), func(l *train.Lane) { want = append(want, l.Rate()) })
	for _, s := range end.Lanes[0].Stretches() {
		for step := len(got); step < s.End; step++ {
			got = append(got, s.Rate*(1-float64(step+s.Lead)/s.Planned))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// TestScriptTrainsTheSameLane needs DESCENT_PYTHON to name a Python that has PyTorch.
func TestScriptTrainsTheSameLane(t *testing.T) {
	python := os.Getenv("DESCENT_PYTHON")
	if python == "" {
		t.Skip("DESCENT_PYTHON is not set")
	}
	for _, c := range []struct {
		target func(row) float64
		lane   string
		spec   problem.Spec
	}{
		{amount, "gd,batch=full,lr=0.1,schedule=linear,l2=0.01", problem.Spec{}},
		{twoClasses, "nesterov,batch=full,lr=0.3,schedule=cosine,warmup=4,clip=0.1,l2=0.02", problem.Spec{Model: "mlp:5"}},
		{threeClasses, "adamw,batch=full,lr=0.05,l2=0.5,clip=3", problem.Spec{Model: "mlp:5,4", Activation: "tanh", Reduction: "sum"}},
		{share, "rmsprop,batch=full,lr=0.01,schedule=cosine,stop=9", problem.Spec{Model: "sigmoid"}},
		{threeClasses, "nadam,batch=15,lr=0.02,schedule=linear", problem.Spec{}},
	} {
		c.spec.Problem, c.spec.Lanes = write(t, tableOf(rowsOf(100, 3, 1), c.target)), []string{c.lane}
		c.spec.Budget, c.spec.NoShuffle = problem.ForEpochs(12), true
		p, folder := must(problem.Load(t.Context(), c.spec, nil, nil)), t.TempDir()
		m := must(trained.Best(edited(t, p, func(*train.Lane) {})))
		must(m.Export(t.Context(), folder, p))
		out, err := exec.CommandContext(t.Context(), python, filepath.Join(folder, trained.ScriptFile)).CombinedOutput()
		words := strings.Fields(string(out))
		if err != nil || math.Abs(must(strconv.ParseFloat(words[len(words)-1], 64))-m.Lane.Curve.Last().TrainLoss) > 1e-9 {
			t.Errorf("%s: %v, want a loss of %v:\n%s", c.lane, err, m.Lane.Curve.Last().TrainLoss, out)
		}
	}
}

func BenchmarkPredict(b *testing.B) {
	m := reopened(b, problem.Spec{Problem: write(b, tableOf(rowsOf(600, 20, 1), threeClasses)), Model: "mlp:32"})
	path := write(b, tableOf(rowsOf(1_000_000, 20, 2), threeClasses))
	b.ReportAllocs()
	for b.Loop() {
		must(m.Predict(b.Context(), dataset.Options{Path: path}, nil, func(trained.Prediction) error { return nil }))
	}
}
