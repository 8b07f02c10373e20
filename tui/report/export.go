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

type laneJSON struct {
	Name          string      `json:"name"`
	Spec          string      `json:"spec"`
	Rate          Number      `json:"lr"`
	AutoRate      bool        `json:"lr_auto"`
	Status        string      `json:"status"`
	StepsPerEpoch int         `json:"steps_per_epoch"`
	Steps         int         `json:"steps"`
	Seconds       Number      `json:"train_seconds"`
	Params        []Number    `json:"params,omitempty"`
	Epochs        []epochJSON `json:"epochs"`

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

func laneOf(l *train.Lane, params bool) laneJSON {
	spec, status := l.Current(), "interrupted"
	if l.Diverged {
		status = "diverged"
	} else if l.Finished() {
		status = "finished"
	}
	lane := laneJSON{
		Name: spec.Name, Spec: spec.String(), Rate: Number(spec.Rate()), AutoRate: l.AutoRate, Status: status,
		StepsPerEpoch: l.StepsPerEpoch(), Steps: l.Now.Step, Seconds: Number(l.Now.Seconds),
	}
	lane.Warning, _ = analyze.WarningOf(l)
	if params {
		for _, value := range l.Now.Values.Params() {
			lane.Params = append(lane.Params, Number(value))
		}
	}
	for _, p := range l.Results() {
		entry := epochJSON{
			Epoch: Number(p.Epoch), Steps: p.Step, Passes: Number(p.Passes), Seconds: Number(p.Seconds),
			TrainLoss: Number(p.TrainLoss), TestLoss: Number(p.TestLoss), TestError: Number(p.TestError),
		}
		if l.Setup.HasR2() {
			entry.TestR2 = new(Number(l.Setup.R2(p.TestError)))
		}
		lane.Epochs = append(lane.Epochs, entry)
	}
	if l.Setup.HasAUC() {
		lane.Epochs[len(lane.Epochs)-1].TestAUC = new(Number(l.TestAUC()))
	}
	return lane
}

// JSON writes the lanes that are on. The optimum may be nil.
func JSON(out io.Writer, s engine.Snapshot, params bool, optimum *analyze.Optimum) error {
	about := problemOf(s.Setup)
	about.Optimum = optimumLoss(optimum)
	lanes := []laneJSON{}
	for _, i := range s.Racing() {
		lanes = append(lanes, laneOf(&s.Lanes[i], params))
	}
	return writeJSON(out, struct {
		Version        int         `json:"version"`
		Problem        problemJSON `json:"problem"`
		PrepareSeconds Number      `json:"prepare_seconds"`
		Lanes          []laneJSON  `json:"lanes"`
	}{1, about, Number(s.PrepareSeconds), lanes})
}

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// CSV writes a row for each lane that is on and each of its epochs.
func CSV(out io.Writer, s engine.Snapshot) error {
	w := csv.NewWriter(out)
	_ = w.Write([]string{"lane", "epoch", "steps", "train_seconds", "train_loss", "test_loss", "test_error", "status"}) // Error has any failure
	for _, i := range s.Racing() {
		lane := laneOf(&s.Lanes[i], false)
		for _, e := range lane.Epochs {
			_ = w.Write([]string{
				inert(lane.Name), e.Epoch.String(), strconv.Itoa(e.Steps), e.Seconds.String(),
				e.TrainLoss.String(), e.TestLoss.String(), e.TestError.String(), lane.Status,
			})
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
