package rule

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"descent/engine/formula"
	"descent/engine/kernel"
	"descent/engine/tensor"
)

func parse(t testing.TB, source string) *File {
	t.Helper()
	f, err := Parse("my.rule", source)
	if err != nil {
		t.Fatalf("%v\nin\n%s", err, source)
	}
	return f
}

// padded has 3 × 45 parameters, with padding after each row. In float64 it is longer than a block.
var padded = tensor.Layout{{Rows: 3, Columns: 45, RowStride: 48, ColumnStride: 1}}

const (
	paddedSize = 3 * 48
	penalty    = 0.1
)

func slope(x float64, number int) float64 { return math.Sin(x + float64(number)) }
func cost(x float64, number int) float64  { return 1 - math.Cos(x+float64(number)) }

// A bench is a host and its objective, with width values to a parameter.
type bench struct {
	t        *testing.T
	width    int
	step     int
	theta, g []float64
}

func (b *bench) each(do func(number, trial, index int)) {
	for number := range padded.Count() {
		for trial := range b.width {
			do(number, trial, padded[0].At(number/45, number%45)*b.width+trial)
		}
	}
}

func (b *bench) checkPadding(point []float64) {
	for _, span := range padded.Padding(paddedSize) {
		if floats.Norm(point[span.From*b.width:span.To*b.width], 1) != 0 {
			b.t.Fatal("the padding is not zero")
		}
	}
}

func (b *bench) Gradient(point []float64) []float64 {
	b.checkPadding(point)
	b.each(func(number, _, i int) { b.g[i] = slope(point[i], number) + penalty*b.theta[i] })
	return b.g
}

func (b *bench) Losses(point []float64) []float64 {
	losses := make([]float64, b.width)
	b.each(func(number, trial, i int) { losses[trial] += cost(point[i], number) })
	return losses
}

func (b *bench) Loss(point []float64) float64 { return b.Losses(point)[0] }

func (b *bench) L2() float64 { return penalty }

func (b *bench) LossAndSlope(point []float64) (float64, []float64) {
	b.each(func(number, _, i int) { b.g[i] = slope(point[i], number) })
	return b.Loss(point), b.g
}

func startOf(number int) float64 { return math.Cos(float64(3 * number)) }

// schedule changes the rate on some steps and not on others.
func schedule(step int) float64 { return 1 / float64(1+step/2) }

// run returns each trial's parameters. One trial runs alone, and more as a stack.
func run(t *testing.T, f *File, steps int, trials ...map[string]float64) [][]float64 {
	b := &bench{t: t, width: 1}
	if len(trials) > 1 {
		b.width = kernel.Lanes[float64]()
	}
	vector := func(string) []float64 { return kernel.Alloc[float64](paddedSize * b.width) }
	b.theta, b.g = vector(""), vector("")
	b.each(func(number, _, i int) { b.theta[i] = startOf(number) })
	m := NewMachine(f, Host[float64]{
		Theta: b.theta, Layout: padded, Step: &b.step, Keys: trials, Stacked: len(trials) > 1,
		Vector: vector, Numbers: func(_ string, n int) []float64 { return make([]float64, n) },
	})
	for b.step = 1; b.step <= steps; b.step++ {
		if len(trials) > 1 {
			m.Step(b, schedule(b.step))
		} else {
			m.Step(b, schedule(b.step)*trials[0][Rate])
		}
		b.checkPadding(b.theta)
	}
	results := make([][]float64, b.width)
	b.each(func(_, trial, i int) { results[trial] = append(results[trial], b.theta[i]) })
	return results
}

// explained takes the same steps with Explain.
func explained(f *File, steps int, keys map[string]float64) []float64 {
	s := Situation{Keys: keys, State: map[string][]float64{}}
	for number := range padded.Count() {
		s.Theta = append(s.Theta, startOf(number))
	}
	s.Gradient = func(point []float64) (g []float64) {
		for number, x := range point {
			g = append(g, slope(x, number)+penalty*s.Theta[number])
		}
		return g
	}
	s.Loss = func(point []float64) (loss float64) {
		for number, x := range point {
			loss += cost(x, number)
		}
		return loss
	}
	for s.Step = 1; s.Step <= steps; s.Step++ {
		s.Rate = schedule(s.Step) * keys[Rate]
		lines := f.Explain(s)
		if s.Step == 1 {
			s.State["origin"] = s.Theta
		}
		for _, line := range lines {
			s.State[line.Name] = line.After.Numbers
		}
		s.Theta = s.State[Theta]
	}
	return s.Theta
}

func TestAStepByHand(t *testing.T) {
	f := parse(t, "# Halves.\nkey k = 1/2\nstart d = 3\n\nv = k*v + g  # velocity\nd = d + sum(v)\ntheta = theta - lr*v/d\n")
	if f.About != "Halves." || !slices.Equal(f.State, []Variable{{Name: "d"}, {Name: "v", Vector: true}}) || f.Keys[0].Default != 0.5 {
		t.Errorf("read as %+v", f)
	}
	lines := f.Explain(Situation{
		Step: 1, Rate: 2, Keys: map[string]float64{"k": 0.5}, Theta: []float64{1, 1},
		Gradient: func([]float64) []float64 { return []float64{1, 4} },
	})
	sum := lines[1].Formula[3]
	if sum.Text != "sum(v)" || sum.Value.Numbers[0] != 5 || lines[1].Before.Numbers[0] != 3 || lines[1].After.Numbers[0] != 8 {
		t.Errorf("d's line is %+v", lines[1])
	}
	if lines[2].Text() != "theta - lr*v/d" || !slices.Equal(lines[2].After.Numbers, []float64{0.75, 0}) {
		t.Errorf("theta's line is %+v", lines[2])
	}
}

// checkRule holds the machine to Explain, alone and in a stack beside a trial that is NaN.
func checkRule(t *testing.T, source string, steps int) {
	t.Helper()
	f := parse(t, "key k = 0\nstart origin = theta\n"+source)
	trials := []map[string]float64{{Rate: 0.1, "k": 0.9}, {Rate: 0.03, "k": 0.5}, {Rate: math.NaN(), "k": 0.9}}
	stacked := run(t, f, steps, trials...)
	for i, keys := range trials[:2] {
		want := explained(f, steps, keys)
		for how, got := range map[string][]float64{"alone": run(t, f, steps, keys)[0], "stacked": stacked[i]} {
			if !floats.EqualApprox(got, want, 1e-8) {
				t.Fatalf("%s on %v: got %v…, want %v… from\n%s", how, kernel.Current(), got[:3], want[:3], source)
			}
		}
	}
}

func TestAwkwardRules(t *testing.T) {
	defer kernel.Use(kernel.Current())
	for _, level := range kernel.Levels() {
		kernel.Use(level)
		for _, source := range []string{
			"theta = abs(theta)",
			"theta = theta",
			"theta = k",
			"theta = theta + 1/(g + 3) - lr*sum(g + 1)/100",
			"new = theta - lr*g + k*(theta - before)\nbefore = theta\ntheta = new",
			"old = a\na = b + g\nb = old\nc = a\ntheta = theta - lr*(b + c)",
			"theta = theta - lr*g\ntheta = theta - lr*grad(theta)",
			"theta = theta - lr*(g + grad(theta + 1) + grad(g) + grad(0) + grad(m))\nm = k*m + 1 + g",
			"g = g / max(1, norm(g))\ntheta = theta - lr*g*loss/100",
			"n = n + 1\nlate = early\nearly = g\ntheta = theta - late/n*k^t",
			"theta = sum(g) > 0 ? theta - lr*g : origin",
			"v = v + g^2\ntheta = theta - lr*g*((v + 1)^-0.5 + (v + 1)^-1.5 + g^3 + v^0 + v^k + k^g)",
		} {
			checkRule(t, source, 4)
		}
	}
	checkRule(t, "theta = theta - lr*g*(1 - k^t)", 3*powerRun)
}

// randomFormula is smooth and bounded, so that rounding can't grow.
func randomFormula(random *rand.Rand, depth int) string {
	leaves := strings.Fields("theta theta g a b c origin k lr t 0.5 1 loss/100")
	if depth == 0 {
		return leaves[random.IntN(len(leaves))]
	}
	forms := []string{
		"@", "(@ + @)", "(@ - @)", "(k*@ - lr*@)", "tanh(@*@)", "(@/(1 + @^2))", "(-@)", "sqrt(1 + abs(@))", "min(@, @)",
		"(@/(sqrt(@^2/k) + 1))", "(sum(@)/200)", "(norm(@)/20)", "grad(@)", "(t > 2 ? @ : @)", "(origin <= 0.1 ? @ : @)", "cos(@)",
	}
	form := forms[random.IntN(len(forms))]
	for strings.Contains(form, "@") {
		form = strings.Replace(form, "@", "("+randomFormula(random, random.IntN(depth))+")", 1)
	}
	return form
}

func TestRandomRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		names := []string{"a", "b", "c", "theta", "a", "theta"}
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		var source strings.Builder
		for _, name := range names {
			fmt.Fprintf(&source, "%s = %s\n", name, randomFormula(random, random.IntN(4)))
		}
		checkRule(t, source.String(), 3)
	}
}

func TestWhatIsNotUsedIsNotComputed(t *testing.T) {
	f := parse(t, "unused = g*loss\ntheta = theta - lr*(grad(theta/2) + grad(theta/2))")
	var gradients []*vector
	for _, s := range f.later.stages {
		gradients = append(gradients, s.gradients...)
	}
	if len(gradients) != 1 || f.later.usesLoss {
		t.Errorf("takes %d gradients, and the loss: %v", len(gradients), f.later.usesLoss)
	}
}

func TestMistakes(t *testing.T) {
	const step = "\ntheta = theta - lr*g"
	var manyNames, manyGradients strings.Builder
	for i := range MaxState + 1 {
		fmt.Fprintf(&manyNames, "m%d = m%[1]d + g\n", i)
		fmt.Fprintf(&manyGradients, "theta = theta - grad(theta + %d)\n", i)
	}
	for _, c := range []struct {
		source       string
		line, column int // from 1; 0 if the mistake has no one place
		want         string
	}{
		{"key gamma = 0.9\r\n\r\nv = gama*v + g" + step, 3, 5, "gama is never assigned; did you mean gamma?"},
		{"theta = theta - eta*g", 1, 17, "did you mean lr?"},
		{"theta = theta - 2g", 1, 18, "did you mean 2*g?"},
		{"theta -= lr*g", 1, 7, "theta = theta - (…)"},
		{"theta - lr*g", 1, 7, "NAME = FORMULA"},
		{"θ = θ - lr*g", 1, 1, "plain letters"},
		{"t = t + 1" + step, 1, 1, "given to the rule"},
		{"key k = 1\nk = k/2" + step, 2, 1, "is a key already"},
		{"key k = lr" + step, 1, 9, "finite number"},
		{"e = g" + step, 1, 1, "belongs to the formula language"},
		{"start a = b\nb = g" + step, 1, 11, "no value yet"},
		{"start a = 1\nstart a = 2" + step, 2, 7, "has a start already"},
		{manyNames.String() + step, MaxState + 1, 7, "may keep 16"},
		{strings.Repeat("theta = theta\n", MaxLines+1), MaxLines + 1, 1, "may have 100 lines"},
		{"v = g", 0, 0, "no line assigns theta"},
		{manyGradients.String(), 0, 0, "may take 8 gradients"},
		{strings.Repeat("#", MaxBytes) + step, 0, 0, "16384 bytes"},
	} {
		_, err := Parse("my.rule", c.source)
		m := &formula.Mistake{Column: -1}
		errors.As(err, &m)
		if err == nil || !strings.HasPrefix(err.Error(), "my.rule") || !strings.Contains(err.Error(), c.want) ||
			m.Line.Number != c.line || m.Column+1 != c.column {
			t.Errorf("%.30q: want %q at %d:%d, got\n%v", c.source, c.want, c.line, c.column, err)
		}
	}
}
