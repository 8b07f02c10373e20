package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"descent/engine/dataset"
	"descent/engine/optim"
)

// FullBatch is the batch size that stands for all the rows.
const FullBatch = math.MaxInt32

// LaneSpec is one racer's settings.
type LaneSpec struct {
	Optimizer *optim.Optimizer
	Batch     int     // 0 if not given
	Rate, L2  float64 // NaN if not given
	Schedule  optim.Schedule
	Stop      int // the lane ends after this many steps, unless 0
	Name      string
	optim.Settings
}

var commonKeys = []string{"batch", "lr", "l2", "schedule", "stop", "name"}

// ParseLane reads OPTIMIZER[,key=value…].
func ParseLane(text string) (LaneSpec, error) {
	fields := strings.Split(text, ",")
	name := strings.ToLower(strings.TrimSpace(fields[0]))
	s := LaneSpec{Optimizer: optim.Named(name), Rate: math.NaN(), L2: math.NaN(), Schedule: optim.Constant}
	if name == "sgd" {
		s.Optimizer, s.Batch = &optim.GD, 1
	}
	if s.Optimizer == nil {
		names := []string{"sgd"}
		for _, o := range optim.All {
			names = append(names, o.Name)
		}
		return s, specErrorf("unknown optimizer %q: want %s", name, strings.Join(names, ", "))
	}
	s.Settings = s.Optimizer.Defaults
	keys, seen := slices.Concat(commonKeys, s.Optimizer.Keys), map[string]bool{}
	for _, field := range fields[1:] {
		key, value, _ := strings.Cut(field, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch {
		case !slices.Contains(keys, key):
			return s, specErrorf("%s has no key %q: want %s", name, key, strings.Join(keys, ", "))
		case seen[key]:
			return s, specErrorf("lane %s gives %s twice", text, key)
		}
		seen[key] = true
		if want := s.set(key, value); want != "" {
			return s, specErrorf("%s=%s in lane %s: want %s", key, value, name, want)
		}
	}
	return s, nil
}

// set stores a value, or says what was wanted instead.
func (s *LaneSpec) set(key, value string) (want string) {
	number, err := strconv.ParseFloat(value, 64)
	valid := err == nil && finite(number) && number >= 0
	switch key {
	case "name":
		s.Name, want, valid = dataset.Printable(value), "some text", value != ""
	case "schedule":
		s.Schedule, want = optim.Schedule(value), "constant, cosine or linear"
		valid = slices.Contains([]optim.Schedule{optim.Constant, optim.Cosine, optim.Linear}, s.Schedule)
	case "batch":
		if value == "full" {
			number, valid = FullBatch, true
		}
		s.Batch, want = int(min(number, FullBatch)), "a whole number from 1, or full"
		valid = valid && number >= 1 && number == math.Floor(number)
	case "stop":
		s.Stop, want = int(min(number, MaxBudget)), "a whole number of steps from 1"
		valid = valid && number >= 1 && number == math.Floor(number)
	case "lr":
		s.Rate, want = number, "a finite number, 0 or more"
	case "l2":
		s.L2, want = number, "a finite number, 0 or more"
	case "decay":
		s.Decay, want = number, "a finite number, 0 or more"
	case "eps":
		s.Eps, want, valid = number, "a finite number from 1e-30", valid && number >= 1e-30
	default:
		*s.Field(key), want, valid = number, "a number from 0 to below 1", valid && number < 1
	}
	if valid {
		return ""
	}
	return want
}

// HasRate reports whether the rate is known, rather than still to be chosen.
func (s LaneSpec) HasRate() bool { return !math.IsNaN(s.Rate) }

// String gives every value that is known, in the form that ParseLane reads.
func (s LaneSpec) String() string { return strings.Join(s.fields(), ",") }

// Brief is String without the values that a lane of problem p would get anyway.
func (s LaneSpec) Brief(p *Setup) string {
	usual := LaneSpec{Optimizer: s.Optimizer, Rate: math.NaN(), L2: p.L2, Schedule: optim.Constant, Settings: s.Optimizer.Defaults}
	if usual.Name = p.laneName(s); p.TrainRows == 0 {
		usual.Batch = s.Batch
	}
	return strings.Join(append([]string{s.Optimizer.Name}, s.unlike(usual)...), ",")
}

func (s LaneSpec) fields() []string {
	fields := []string{s.Optimizer.Name}
	add := func(key string, value float64) {
		if !math.IsNaN(value) {
			fields = append(fields, key+"="+strconv.FormatFloat(value, 'g', -1, 64))
		}
	}
	if s.Batch > 0 {
		fields = append(fields, "batch="+BatchText(s.Batch))
	}
	add("lr", s.Rate)
	add("l2", s.L2)
	for _, key := range s.Optimizer.Keys {
		add(key, *s.Field(key))
	}
	fields = append(fields, "schedule="+string(s.Schedule))
	if s.Stop > 0 {
		fields = append(fields, fmt.Sprint("stop=", s.Stop))
	}
	if s.Name != "" {
		fields = append(fields, "name="+s.Name)
	}
	return fields
}

// BatchText is a batch size as a lane's spec has it.
func BatchText(batch int) string {
	if batch == FullBatch {
		return "full"
	}
	return strconv.Itoa(batch)
}

// unlike returns the fields that some of the others lack.
func (s LaneSpec) unlike(others ...LaneSpec) []string {
	return slices.DeleteFunc(s.fields(), func(field string) bool {
		return !slices.ContainsFunc(others, func(o LaneSpec) bool { return !slices.Contains(o.fields(), field) })
	})
}

// fill gives a lane the problem's values for what it leaves open, but no name.
func (p *Setup) fill(s LaneSpec) (LaneSpec, error) {
	if s.Batch == 0 {
		s.Batch = p.MiniBatch
		if s.Optimizer == &optim.GD {
			s.Batch = FullBatch
		}
	}
	if rate, ok := p.Rates[s.Optimizer.Name]; ok && !s.HasRate() {
		s.Rate = rate
	}
	if math.IsNaN(s.L2) {
		s.L2 = p.L2
	}
	if s.Schedule != optim.Constant && p.Spec.Budget.Clock == Time {
		return s, specErrorf("schedule=%s needs to know the last step: use --epochs or --steps, not --time", s.Schedule)
	}
	return s, nil
}

func batchKind(batch, rows int) string {
	switch {
	case batch == 1:
		return "stochastic"
	case batch > rows:
		return "full"
	}
	return "mini-batch"
}

func (p *Setup) laneName(s LaneSpec) string {
	switch {
	case p.TrainRows == 0:
		return s.Optimizer.Name
	case s.Optimizer == &optim.GD:
		return batchKind(s.Batch, p.TrainRows)
	}
	return batchKind(s.Batch, p.TrainRows) + " " + s.Optimizer.Name
}

// nameLanes names the lanes that have no name. Those that would share one are
// told apart by the values in which they differ, or else by their number.
func (p *Setup) nameLanes(specs []LaneSpec) {
	groups := map[string][]LaneSpec{}
	for _, s := range specs {
		name := cmp.Or(s.Name, p.laneName(s))
		if s.Name = ""; len(groups[name]) == 0 || groups[name][0].Optimizer == s.Optimizer {
			groups[name] = append(groups[name], s)
		}
	}
	for i := range specs {
		if s := &specs[i]; s.Name == "" {
			name := p.laneName(*s)
			name = strings.Join(append([]string{name}, s.unlike(groups[name]...)...), " ")
			name = strings.Replace(name, " batch=", " ", 1)
			if slices.ContainsFunc(specs, func(o LaneSpec) bool { return o.Name == name }) {
				name += fmt.Sprint(" #", i+1)
			}
			s.Name = name
		}
	}
}
