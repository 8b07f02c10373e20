package report

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"

	"descent/engine/analyze"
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
	ValidationLoss  Number `json:"validation_loss"` // at BestEpoch, as is the error
	ValidationError Number `json:"validation_error"`
	BestEpoch       Number `json:"best_epoch"`
	LastLoss        Number `json:"last_validation_loss"`
}

type finalistJSON struct {
	Spec      string `json:"spec"`
	Loss      Number `json:"loss"`
	Spread    Number `json:"loss_sd"`
	Seeds     int    `json:"seeds"`
	Tied      bool   `json:"tied"`
	Erratic   bool   `json:"erratic"`
	BestEpoch Number `json:"best_epoch"`
}

type additionJSON struct {
	Key   string `json:"key"`
	Spec  string `json:"spec"`
	Loss  Number `json:"loss"`
	Seeds int    `json:"seeds"`
	Gain  Number `json:"gain"`
	Helps bool   `json:"helps"`

	BestEpoch Number `json:"best_epoch"`
}

type bestJSON struct {
	finalistJSON
	Rate         Number          `json:"lr"`
	GoodRates    [2]Number       `json:"lr_range"`
	Epochs       Number          `json:"epochs"`
	Steps        int             `json:"steps"`
	Seconds      Number          `json:"train_seconds"`
	TrainLoss    Number          `json:"train_loss"`
	TestLoss     Number          `json:"test_loss"`
	TestError    Number          `json:"test_error"`
	TestAUC      *Number         `json:"test_auc,omitempty"`
	TestR2       *Number         `json:"test_r2,omitempty"`
	Warning      analyze.Warning `json:"test_warning,omitempty"`
	LargestBatch int             `json:"largest_batch"`
	LargestSpec  string          `json:"largest_batch_spec"`
	Additions    []additionJSON  `json:"additions"`
	Command      string          `json:"command"`
	Torch        *string         `json:"torch"`
	Instead      string          `json:"torch_instead,omitempty"`
	Assumes      string          `json:"torch_assumes,omitempty"`
}

type searchJSON struct {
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
	Variants       []trialJSON    `json:"variants"`
}

func trialsOf(st tune.State, trials []tune.Trial) []trialJSON {
	all := []trialJSON{}
	for _, t := range trials {
		if !t.Done {
			continue
		}
		trial := trialJSON{
			Spec: t.Spec.String(), Optimizer: t.Spec.Optimizer.Name, Batch: t.Spec.Batch, Rate: Number(t.Spec.Rate()),
			Seed: t.Seed, Status: "finished",
			Epochs: Number(t.End.Epoch), Steps: t.End.Step, Seconds: Number(t.End.Seconds), TrainLoss: Number(t.End.TrainLoss),
			ValidationLoss: Number(t.Judged.TestLoss), ValidationError: Number(t.Judged.TestError),
			BestEpoch: Number(t.Judged.Epoch), LastLoss: Number(t.End.TestLoss),
		}
		if t.Diverged {
			trial.Status, trial.BestEpoch = "diverged", Number(math.NaN())
		}
		if t.Spec.Batch == problem.FullBatch {
			trial.Batch = max(1, st.TrainRows-st.ValidationRows)
		}
		all = append(all, trial)
	}
	return all
}

func finalistOf(f tune.Finalist) finalistJSON {
	return finalistJSON{
		Spec: f.Spec.String(), Loss: Number(f.Loss), Spread: Number(f.Spread), Seeds: f.Runs,
		Tied: f.Tied, Erratic: f.Erratic, BestEpoch: Number(f.Judged.Epoch),
	}
}

func bestOf(st tune.State, ranking []tune.Finalist) *bestJSON {
	f := ranking[0]
	end, largest := bestEnd(st, f), st.LargestBatch(ranking).Spec
	low, high := st.GoodRates(f)
	best := &bestJSON{
		finalistJSON: finalistOf(f), Rate: Number(f.Spec.Rate()), GoodRates: [2]Number{Number(low), Number(high)},
		Epochs: Number(end.Epoch), Steps: end.Step, Seconds: Number(math.NaN()),
		TrainLoss: Number(end.TrainLoss), TestLoss: Number(end.TestLoss), TestError: Number(end.TestError),
		LargestBatch: min(largest.Batch, st.EpochRows()), LargestSpec: largest.String(), Additions: []additionJSON{},
		Command: replay(st, f), Instead: f.Spec.Optimizer.InsteadOfTorch, Assumes: assumptions(st.Setup, f.Spec),
	}
	if code := Torch(f.Spec, stepsOf(st, f)); code != nil {
		best.Torch = new(strings.Join(code, "\n"))
	}
	for _, added := range st.Additions {
		best.Additions = append(best.Additions, additionJSON{
			Key: added.Key, Spec: added.Spec.String(), Loss: Number(added.Loss), Seeds: added.Runs,
			Gain: Number(f.Loss - added.Loss), Helps: added.Helps, BestEpoch: Number(added.Judged.Epoch),
		})
	}
	if st.Final == nil {
		return best
	}
	best.Seconds = Number(end.Seconds)
	best.Warning, _ = analyze.WarningOf(st.Final.Lane())
	if st.HasAUC() {
		best.TestAUC = new(Number(st.Final.AUC))
	}
	if st.HasR2() {
		best.TestR2 = new(Number(st.R2(end.TestError)))
	}
	return best
}

// SearchJSON writes the verdict and every trial.
func SearchJSON(out io.Writer, st tune.State) error {
	search := searchJSON{
		Version: 1, Problem: problemOf(st.Setup), Status: "interrupted", Partial: !st.Done, Seconds: Number(st.Elapsed.Seconds()),
		ValidationRows: st.ValidationRows, Splits: st.Splits, Finalists: []finalistJSON{},
		Trials: trialsOf(st, st.Trials), Reruns: trialsOf(st, st.Reruns), Variants: trialsOf(st, st.Variants),
	}
	if st.Done {
		search.Status = "finished"
	}
	ranking := st.Ranking()
	for _, f := range ranking {
		search.Finalists = append(search.Finalists, finalistOf(f))
	}
	if len(ranking) > 0 {
		search.Best = bestOf(st, ranking)
	}
	return writeJSON(out, search)
}

// SearchCSV writes a row for each trial of the grid, then of the finalists, and then of the winner's variants.
func SearchCSV(out io.Writer, st tune.State) error {
	rows := [][]string{{
		"stage", "spec", "optimizer", "batch", "lr", "seed", "status", "epochs", "steps", "train_seconds", "train_loss",
		"validation_loss", "validation_error", "best_epoch", "last_validation_loss",
	}}
	add := func(stage string, trials []tune.Trial) {
		for _, t := range trialsOf(st, trials) {
			rows = append(rows, []string{
				stage, inert(t.Spec), inert(t.Optimizer), strconv.Itoa(t.Batch), t.Rate.String(), strconv.FormatUint(t.Seed, 10), t.Status,
				t.Epochs.String(), strconv.Itoa(t.Steps), t.Seconds.String(), t.TrainLoss.String(),
				t.ValidationLoss.String(), t.ValidationError.String(), t.BestEpoch.String(), t.LastLoss.String(),
			})
		}
	}
	add("grid", st.Trials)
	add("rerun", st.Reruns)
	add("variant", st.Variants)
	return csv.NewWriter(out).WriteAll(rows)
}
