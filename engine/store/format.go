// Package store saves races and opens them again. docs/saved-races.md has the format.
package store

import (
	"fmt"

	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/problem"
)

// Version is that of the files that Write makes.
const Version = 2

const (
	formatName   = "descent race"
	manifestName = "race.json"
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// The manifest's types, with problem.Spec, are the format. The engine's other
// types can change without changing it.
type manifest struct {
	header
	Given problem.Spec `json:"given"`
	Spec  problem.Spec `json:"spec"`
	// RawPaths stands in for Spec's paths if one is not UTF-8, which JSON can't hold.
	RawPaths [][]byte      `json:"raw_paths,omitempty"`
	Problem  problemEntry  `json:"problem"`
	Clock    problem.Clock `json:"clock"`
	Paused   bool          `json:"paused"`
	Speed    int           `json:"speed"`
	Lanes    []laneEntry   `json:"lanes"`
}

type problemEntry struct {
	Task          dataset.Task  `json:"task"`
	TrainRows     int           `json:"train_rows"`
	TestRows      int           `json:"test_rows"`
	Features      int           `json:"features"`
	Classes       []string      `json:"classes"`
	Parameters    int           `json:"parameters"`
	Baseline      float64       `json:"baseline_loss"`
	Guess         problem.Guess `json:"guess,omitzero"`
	Notes         []string      `json:"notes"`
	Digest        string        `json:"digest"`
	TestDeviation float64       `json:"test_deviation,omitempty"`
}

type laneEntry struct {
	Spec     string      `json:"spec"`
	Rule     string      `json:"rule,omitempty"` // the text of the rule file that Spec names
	AutoRate bool        `json:"lr_auto"`
	On       bool        `json:"on"`
	Edits    []editEntry `json:"edits"`
	runEntry             // on the first seed
	Repeats  []runEntry  `json:"repeats,omitempty"` // on the others
}

type runEntry struct {
	Diverged bool         `json:"diverged"`
	States   []stateEntry `json:"states"`             // checkpoints, and last the present
	TestAUC  *float64     `json:"test_auc,omitempty"` // at the present
}

type editEntry struct {
	Step   int     `json:"step"`
	Factor float64 `json:"factor"`
	Batch  int     `json:"batch"`
	Span   float64 `json:"span"`

	PastStop bool `json:"past_stop,omitempty"`
}

type stateEntry struct {
	Step    int           `json:"step"`
	Rows    int           `json:"rows"`
	Worked  int           `json:"worked"` // not in version 1
	Seconds float64       `json:"seconds"`
	Buffers []bufferEntry `json:"buffers,omitempty"` // of the rule, in the order of the array after θ
	Scalars []float64     `json:"scalars,omitempty"` // only in version 1
}

type bufferEntry struct {
	Name   string `json:"name"`
	Length int    `json:"length"`
}

// runFolder holds the arrays of a lane on one seed. Both are counted from 0.
func runFolder(lane, seed int) string {
	if seed == 0 {
		return fmt.Sprintf("lane%d", lane)
	}
	return fmt.Sprintf("lane%d/seed%d", lane, seed)
}

func arrayName(folder string, what any) string { return fmt.Sprintf("%s/%v.f64", folder, what) }

// The numbers in a point. Version 1 lacked the last, passes.
const (
	pointSize           = 9
	pointSizeOfVersion1 = 8
)

func numbersOf(p history.Point) [pointSize]float64 {
	return [...]float64{float64(p.Step), p.Epoch, p.Seconds, p.TrainLoss, p.TestLoss, p.TestError, p.At[0], p.At[1], p.Passes}
}

func pointOf(v []float64) history.Point {
	p := history.Point{Step: int(v[0]), Epoch: v[1], Seconds: v[2], TrainLoss: v[3], TestLoss: v[4], TestError: v[5], At: [2]float64{v[6], v[7]}}
	p.Passes = p.Epoch // as it was for every optimizer of version 1
	if len(v) > pointSizeOfVersion1 {
		p.Passes = v[pointSizeOfVersion1]
	}
	return p
}
