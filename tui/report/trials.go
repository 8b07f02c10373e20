package report

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"

	"descent/engine/problem"
	"descent/engine/tune"
)

type trialJSON struct {
	Spec            string `json:"spec"`
	Optimizer       string `json:"optimizer"`
	Batch           int    `json:"batch"`
	Rate            Number `json:"lr"`
	Seed            uint64 `json:"seed"`
	Status          string `json:"status"`
	Epochs          Number `json:"epochs"`
	Steps           int    `json:"steps"`
	Seconds         Number `json:"train_seconds"`
	TrainLoss       Number `json:"train_loss"`
	ValidationLoss  Number `json:"validation_loss"`
	ValidationError Number `json:"validation_error"`
}

type finalistJSON struct {
	Spec   string `json:"spec"`
	Loss   Number `json:"loss"`
	Spread Number `json:"loss_sd"`
	Seeds  int    `json:"seeds"`
	Tied   bool   `json:"tied"`
}

type bestJSON struct {
	finalistJSON
	Rate      Number    `json:"lr"`
	GoodRates [2]Number `json:"lr_range"`
	Epochs    Number    `json:"epochs"`
	Steps     int       `json:"steps"`
	Seconds   Number    `json:"train_seconds"`
	TrainLoss Number    `json:"train_loss"`
	TestLoss  Number    `json:"test_loss"`
	TestError Number    `json:"test_error"`
	Command   string    `json:"command"`
	Torch     string    `json:"torch"`
	Assumes   string    `json:"torch_assumes,omitempty"`
}

func trialsOf(st tune.State, trials []tune.Trial) []trialJSON {
	all := []trialJSON{}
	for _, t := range trials {
		status, batch := "finished", t.Spec.Batch
		if t.Diverged {
			status = "diverged"
		}
		if batch == problem.FullBatch {
			batch = max(1, st.TrainRows-st.ValidationRows)
		}
		if e := t.End; t.Done {
			all = append(all, trialJSON{
				t.Spec.String(), t.Spec.Optimizer.Name, batch, Number(t.Spec.Rate()), t.Seed, status,
				Number(e.Epoch), e.Step, Number(e.Seconds), Number(e.TrainLoss), Number(e.TestLoss), Number(e.TestError),
			})
		}
	}
	return all
}

// SearchJSON writes the verdict and every trial.
func SearchJSON(out io.Writer, st tune.State) error {
	status, finalists := "interrupted", []finalistJSON{}
	if st.Done {
		status = "finished"
	}
	var best *bestJSON
	for i, f := range st.Ranking() {
		if finalists = append(finalists, finalistJSON{f.Spec.String(), Number(f.Loss), Number(f.Spread), f.Runs, f.Tied}); i > 0 {
			continue
		}
		end := f.End
		if end.TestLoss, end.TestError = math.NaN(), math.NaN(); st.Final != nil {
			end = st.Final.End
		}
		low, high := st.GoodRates(f)
		best = &bestJSON{
			finalists[0], Number(f.Spec.Rate()), [2]Number{Number(low), Number(high)}, Number(end.Epoch), end.Step, Number(end.Seconds),
			Number(end.TrainLoss), Number(end.TestLoss), Number(end.TestError), replay(st, f.Spec), Torch(f.Spec), "",
		}
		if !st.IsSurface() {
			best.Assumes = assumptions(st.Setup, f.Spec)
		}
	}
	return writeJSON(out, struct {
		Version        int            `json:"version"`
		Problem        problemJSON    `json:"problem"`
		Status         string         `json:"status"`
		Partial        bool           `json:"partial"`
		Seconds        Number         `json:"search_seconds"`
		ValidationRows int            `json:"validation_rows"`
		Splits         int            `json:"validation_splits"`
		Best           *bestJSON      `json:"best"`
		Finalists      []finalistJSON `json:"finalists"`
		Trials         []trialJSON    `json:"trials"`
		Reruns         []trialJSON    `json:"reruns"`
	}{1, problemOf(st.Setup), status, !st.Done, Number(st.Elapsed.Seconds()), st.ValidationRows, st.Splits, best, finalists, trialsOf(st, st.Trials), trialsOf(st, st.Reruns)})
}

// SearchCSV writes a row for each trial of the grid, and then of the finalists.
func SearchCSV(out io.Writer, st tune.State) error {
	rows := [][]string{{"stage", "spec", "optimizer", "batch", "lr", "seed", "status", "epochs", "steps", "train_seconds", "train_loss", "validation_loss", "validation_error"}}
	for i, trials := range [][]tune.Trial{st.Trials, st.Reruns} {
		for _, t := range trialsOf(st, trials) {
			rows = append(rows, []string{
				[]string{"grid", "rerun"}[i], t.Spec, t.Optimizer, strconv.Itoa(t.Batch), t.Rate.String(), strconv.FormatUint(t.Seed, 10), t.Status,
				t.Epochs.String(), strconv.Itoa(t.Steps), t.Seconds.String(), t.TrainLoss.String(), t.ValidationLoss.String(), t.ValidationError.String(),
			})
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}
