package problem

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

// LaneSpec is one racer's settings. Only the Optimizer is needed: what is left
// out is chosen as for a --lane that doesn't give it.
type LaneSpec struct {
	Optimizer *optim.Optimizer
	Batch     int
	Keys      optim.Values // those of every lane, such as lr, and the optimizer's own
	Schedule  optim.Schedule
	Stop      int // the lane ends after this many steps
	Name      string
}

// commonKeys are the numbers that every lane may give. They have no defaults of their own.
var commonKeys = []optim.Key{
	{Name: optim.Rate, Range: optim.NonNegative},
	{Name: optim.L2, Range: optim.NonNegative},
	{Name: optim.Warmup, Range: optim.NonNegative},
	{Name: optim.Clip, Range: optim.Divisor},
}

// HasRate reports whether the rate is known, rather than still to be chosen.
func (s LaneSpec) HasRate() bool {
	_, known := s.Keys[optim.Rate]
	return known
}

// Rate is the learning rate, or NaN if it is still to be chosen.
func (s LaneSpec) Rate() float64 {
	if rate, known := s.Keys[optim.Rate]; known {
		return rate
	}
	return math.NaN()
}

// L2 is the share of θ that is added to the gradient.
func (s LaneSpec) L2() float64 { return s.Keys[optim.L2] }

// Warmup is the number of steps over which the rate climbs to its full value, or 0.
func (s LaneSpec) Warmup() float64 { return s.Keys[optim.Warmup] }

// With returns the spec with another value for a key.
func (s LaneSpec) With(key string, value float64) LaneSpec {
	s.Keys = s.Keys.With(key, value)
	return s
}

// WithRate returns the spec with another learning rate.
func (s LaneSpec) WithRate(rate float64) LaneSpec { return s.With(optim.Rate, rate) }

func (s LaneSpec) numberKeys() []optim.Key {
	isRate := func(k optim.Key) bool { return k.Name == optim.Rate } // to which a rule may give a default
	return slices.Concat(commonKeys, slices.DeleteFunc(slices.Clone(s.Optimizer.Keys), isRate))
}

// KeyNames lists the keys that the lane takes.
func (s LaneSpec) KeyNames() []string {
	names := []string{"batch"}
	for _, key := range s.numberKeys() {
		names = append(names, key.Name)
	}
	return append(names, "schedule", "stop", "name")
}

// ParseLane reads OPTIMIZER[,key=value…], where OPTIMIZER is a built-in's name or a rule file's path.
func ParseLane(text string) (LaneSpec, error) { return parseLane(text, readRule) }

// A ruleFinder gives the optimizer for a name that no built-in has.
type ruleFinder func(name string) (*optim.Optimizer, error)

func parseLane(text string, find ruleFinder) (LaneSpec, error) {
	fields := strings.Split(text, ",")
	s, err := laneOf(strings.TrimSpace(fields[0]), find)
	if err != nil {
		return s, err
	}
	seen := map[string]bool{}
	for _, field := range fields[1:] {
		key, value, _ := strings.Cut(field, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		if seen[key] {
			return s, SpecErrorf("lane %s gives %s twice", text, key)
		}
		seen[key] = true
		if err := s.set(key, value); err != nil {
			return s, err
		}
	}
	return s, nil
}

// laneOf is the spec that an optimizer's name stands for.
func laneOf(name string, find ruleFinder) (s LaneSpec, err error) {
	s = LaneSpec{Optimizer: optim.Named(strings.ToLower(name)), Schedule: optim.Constant}
	if strings.EqualFold(name, "sgd") {
		s.Optimizer, s.Batch = &optim.GD, 1
	}
	if s.Optimizer == nil {
		s.Optimizer, err = find(name)
	}
	if err != nil {
		return s, err
	}
	s.Keys = s.Optimizer.WithDefaults(nil)
	return s, nil
}

func unknownOptimizer(name string) error {
	names := []string{"sgd"}
	for _, o := range optim.All {
		names = append(names, o.Name)
	}
	return SpecErrorf("unknown optimizer %q: want %s, or a rule file", name, strings.Join(names, ", "))
}

// set stores one key's value, given as text.
func (s *LaneSpec) set(key, value string) error {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		number = math.NaN()
	}
	counts := finite(number) && number >= 1 && number == math.Floor(number)
	var want string
	var valid bool
	switch key {
	case "name":
		want, valid = "some text", value != ""
		s.Name = dataset.Printable(value)
	case "schedule":
		s.Schedule = optim.Schedule(value)
		want, valid = "constant, cosine or linear", slices.Contains(optim.Schedules, s.Schedule)
	case "batch":
		want, valid = "a whole number from 1, or full", counts || value == "full"
		s.Batch = FullBatch
		if counts {
			s.Batch = int(min(number, FullBatch))
		}
		if s.Optimizer.LineSearch {
			want, valid = "full, as its line search needs the loss over all the rows", value == "full"
		}
	case "stop":
		want, valid = "a whole number of steps from 1", counts
		s.Stop = int(min(number, MaxBudget))
	default:
		keys := s.numberKeys()
		i := slices.IndexFunc(keys, func(k optim.Key) bool { return strings.EqualFold(k.Name, key) })
		if i < 0 {
			return s.unknownKey(key, value)
		}
		want, valid = keys[i].Range.String(), keys[i].Range.Holds(number)
		s.Keys = s.Keys.With(keys[i].Name, number)
	}
	if !valid {
		return SpecErrorf("%s=%s in lane %s: want %s", key, value, s.Optimizer.Name, want)
	}
	return nil
}

// unknownKey is the error for a key that the lane lacks. For two of PyTorch's names it gives ours.
func (s LaneSpec) unknownKey(key, value string) error {
	o, advice := s.Optimizer, "want "+strings.Join(s.KeyNames(), ", ")
	switch {
	case key == "momentum" && o.Momentum != "":
		advice = fmt.Sprintf("PyTorch's momentum is %s here, as in %s,%s=%s", o.Momentum, o.Name, o.Momentum, value)
	case key == "momentum":
		advice = "PyTorch's momentum is the key gamma of the optimizer momentum, as in momentum,gamma=" + value
	case key == "weight_decay" && slices.Contains(s.KeyNames(), "decay"):
		advice = fmt.Sprintf("PyTorch's weight_decay is decay here, as in %s,decay=%s; l2 is a penalty that goes through the gradient", o.Name, value)
	case key == "weight_decay":
		advice = fmt.Sprintf("PyTorch's weight_decay is l2 here, as in %s,l2=%s", o.Name, value)
	}
	return SpecErrorf("%s has no key %q: %s", o.Name, key, advice)
}

// check holds a spec that was made in Go to what ParseLane accepts.
func (s LaneSpec) check() error {
	if s.Optimizer == nil || s.Optimizer.Rule == nil && s.Optimizer.Padded.Double == nil {
		return SpecErrorf("a lane needs an optimizer that has a rule")
	}
	for key, value := range s.Keys {
		if err := s.set(key, numberText(value)); err != nil {
			return err
		}
	}
	for _, field := range s.fields()[1:] {
		key, value, _ := strings.Cut(field, "=")
		if err := s.set(key, value); err != nil {
			return err
		}
	}
	return nil
}

// String gives every value that is known, in the form that ParseLane reads.
func (s LaneSpec) String() string { return strings.Join(s.fields(), ",") }

func (s LaneSpec) fields() []string {
	fields := []string{s.Optimizer.Name}
	if s.Batch != 0 {
		fields = append(fields, "batch="+BatchText(s.Batch))
	}
	for _, key := range s.numberKeys() {
		if value, known := s.Keys[key.Name]; known {
			fields = append(fields, key.Name+"="+numberText(value))
		}
	}
	fields = append(fields, "schedule="+string(cmp.Or(s.Schedule, optim.Constant)))
	if s.Stop != 0 {
		fields = append(fields, fmt.Sprint("stop=", s.Stop))
	}
	if s.Name != "" {
		fields = append(fields, "name="+s.Name)
	}
	return fields
}

func numberText(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

// BatchText is a batch size as a lane's spec has it.
func BatchText(batch int) string {
	if batch == FullBatch {
		return "full"
	}
	return strconv.Itoa(batch)
}

// Fill checks a lane, and gives it the problem's values for what it leaves open, but no name.
func (p *Setup) Fill(s LaneSpec) (LaneSpec, error) {
	if err := s.check(); err != nil {
		return s, err
	}
	s.Keys = s.Optimizer.WithDefaults(s.Keys)
	s.Schedule = cmp.Or(s.Schedule, optim.Constant)
	if s.Optimizer.LineSearch && !s.HasRate() {
		s = s.WithRate(1) // the first length that each search tries
	}
	if s.Optimizer.FullBatch || s.Optimizer.LineSearch {
		s.Batch = cmp.Or(s.Batch, FullBatch)
	}
	s.Batch = cmp.Or(s.Batch, p.MiniBatch)
	if rate, ok := p.rateFor(s); ok && !s.HasRate() {
		s = s.WithRate(rate)
	}
	if _, given := s.Keys[optim.L2]; !given {
		s = s.With(optim.L2, p.l2For(s.Batch))
	}
	if s.Schedule != optim.Constant && p.Spec.Budget.Clock == Time {
		return s, SpecErrorf("schedule=%s needs to know the last step: use --epochs or --steps, not --time", s.Schedule)
	}
	return s, nil
}
