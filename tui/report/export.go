package report

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// Number is null in JSON, and empty in CSV, if it is absent or not finite.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if text := n.String(); text != "" {
		return []byte(text), nil
	}
	return []byte("null"), nil
}

func (n Number) String() string {
	x := float64(n)
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return ""
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

type problemJSON struct {
	Name       string       `json:"name"`
	Task       dataset.Task `json:"task"`
	TrainRows  int          `json:"train_rows"`
	TestRows   int          `json:"test_rows"`
	Features   int          `json:"features"`
	Classes    int          `json:"classes"`
	Parameters int          `json:"parameters"`
	Notes      []string     `json:"notes"`
	Model      string       `json:"model"`
	Precision  int          `json:"precision"`
	Baseline   Number       `json:"baseline_loss"`
	GuessError Number       `json:"baseline_error"`
	Optimum    *Number      `json:"optimum_loss,omitempty"`
}

// A laneJSON is followed by params, epochs and repeats, which are too long to hold in memory.
type laneJSON struct {
	Name          string `json:"name"`
	Spec          string `json:"spec"`
	Rate          Number `json:"lr"`
	AutoRate      bool   `json:"lr_auto"`
	StepsPerEpoch int    `json:"steps_per_epoch"`
	runJSON
}

// A repeatJSON is followed by params and epochs.
type repeatJSON struct {
	Seed uint64 `json:"seed"`
	runJSON
}

type runJSON struct {
	Status  string          `json:"status"`
	Steps   int             `json:"steps"`
	Seconds Number          `json:"train_seconds"`
	Warning analyze.Warning `json:"test_warning,omitempty"`
}

type epochJSON struct {
	Epoch     Number  `json:"epoch"`
	Steps     int     `json:"steps"`
	Passes    Number  `json:"passes"`
	Seconds   Number  `json:"train_seconds"`
	TrainLoss Number  `json:"train_loss"`
	TestLoss  Number  `json:"test_loss"`
	TestError Number  `json:"test_error"`
	TestR2    *Number `json:"test_r2,omitempty"`
	TestAUC   *Number `json:"test_auc,omitempty"` // only in a lane's last entry
}

func problemOf(s *problem.Setup) problemJSON {
	p := problemJSON{
		Name: s.Given.Problem, Task: s.Task, TrainRows: s.TrainRows, TestRows: s.TestRows,
		Features: len(s.Features), Classes: len(s.Classes), Parameters: s.Parameters, Notes: append([]string{}, s.Notes...),
		Model: s.Spec.Model, Precision: s.Spec.Precision, Baseline: Number(s.Baseline), GuessError: Number(s.Guess.Error),
	}
	if s.Guess == (problem.Guess{}) {
		p.GuessError = Number(math.NaN())
	}
	if s.IsSurface() {
		p.Task, p.Model, p.Baseline = "surface", "surface", Number(math.NaN())
	}
	return p
}

func statusOf(run *train.Lane) string {
	switch {
	case run.Diverged:
		return "diverged"
	case run.Finished():
		return "finished"
	}
	return "interrupted"
}

func runOf(run *train.Lane) runJSON {
	warning, _ := analyze.WarningOf(run)
	return runJSON{Status: statusOf(run), Steps: run.Now.Step, Seconds: Number(run.Now.Seconds), Warning: warning}
}

func epochOf(run *train.Lane, p history.Point) epochJSON {
	entry := epochJSON{
		Epoch: Number(p.Epoch), Steps: p.Step, Passes: Number(p.Passes), Seconds: Number(p.Seconds),
		TrainLoss: Number(p.TrainLoss), TestLoss: Number(p.TestLoss), TestError: Number(p.TestError),
	}
	if run.Setup.HasR2() {
		entry.TestR2 = new(Number(run.Setup.R2(p.TestError)))
	}
	if run.Setup.HasAUC() && p.Step == run.Curve.Last().Step {
		entry.TestAUC = new(Number(run.TestAUC()))
	}
	return entry
}

// JSON writes the lanes that are on, a little at a time. The optimum may be nil.
func JSON(out io.Writer, s engine.Snapshot, params bool, optimum *analyze.Optimum) error {
	about := problemOf(s.Setup)
	about.Optimum = optimumLoss(optimum)
	stream := newJSONStream(out)
	writeRun := func(run *train.Lane) {
		if params {
			streamList(stream, "params", run.Now.Values.Params(), func(value float64) Number { return Number(value) })
		}
		streamList(stream, "epochs", run.Results(), func(p history.Point) epochJSON { return epochOf(run, p) })
	}
	writeLane := func(l *train.Lane) {
		spec := l.Current()
		stream.object(laneJSON{
			Name: spec.Name, Spec: spec.String(), Rate: Number(spec.Rate()), AutoRate: l.AutoRate,
			StepsPerEpoch: l.StepsPerEpoch(), runJSON: runOf(l),
		}, func() {
			writeRun(l)
			if s.Spec.Seeds == 0 {
				return
			}
			stream.list("repeats", s.Spec.Seeds, func(k int) {
				run := l.OnSeed(k)
				stream.object(repeatJSON{Seed: s.Spec.Seed + uint64(k), runJSON: runOf(run)}, func() { writeRun(run) })
			})
		})
	}
	lanes := s.Racing()
	stream.object(struct {
		Version        int         `json:"version"`
		Problem        problemJSON `json:"problem"`
		PrepareSeconds Number      `json:"prepare_seconds"`
	}{1, about, Number(s.PrepareSeconds)}, func() {
		stream.list("lanes", len(lanes), func(i int) { writeLane(&s.Lanes[lanes[i]]) })
	})
	return stream.end()
}

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// CSV writes a row for each lane that is on and each of its epochs. With --seeds it
// does so for each seed, which a last column names.
func CSV(out io.Writer, s engine.Snapshot) error {
	w := csv.NewWriter(out)
	write := func(seed string, row ...string) {
		if s.Spec.Seeds > 0 {
			row = append(row, seed)
		}
		_ = w.Write(row) // Error has any failure
	}
	write("seed", "lane", "epoch", "steps", "train_seconds", "train_loss", "test_loss", "test_error", "status", "passes")
	for _, i := range s.Racing() {
		name := inert(s.Lanes[i].Current().Name)
		for k, run := range s.Lanes[i].Seeds() {
			seed, status := strconv.FormatUint(s.Spec.Seed+uint64(k), 10), statusOf(run)
			for _, p := range run.Results() {
				write(seed, name, Number(p.Epoch).String(), strconv.Itoa(p.Step), Number(p.Seconds).String(),
					Number(p.TrainLoss).String(), Number(p.TestLoss).String(), Number(p.TestError).String(), status, Number(p.Passes).String())
			}
		}
	}
	w.Flush()
	return w.Error()
}

// inert keeps a spreadsheet from running a name as a formula.
func inert(text string) string {
	if strings.IndexAny(text, "=+-@") == 0 {
		return "'" + text
	}
	return text
}
