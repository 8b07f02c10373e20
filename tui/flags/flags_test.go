package flags

import (
	"reflect"
	"strings"
	"testing"

	"descent/engine/problem"
)

// sample is a value of the given type that is hard to spell.
func sample(t reflect.Type) reflect.Value {
	if t.Kind() == reflect.Pointer {
		return reflect.New(t.Elem())
	}
	return reflect.ValueOf(map[reflect.Kind]any{
		reflect.String: "--it's, \\odd", reflect.Bool: true, reflect.Int: 7, reflect.Uint64: 0, reflect.Float64: 0.1,
		reflect.Slice: []string{"price, net", "-1", `a\b`},
	}[t.Kind()]).Convert(t)
}

func TestEveryFlagComesBackFromItsSpec(t *testing.T) {
	want := problem.Spec{Problem: "data.csv", Budget: problem.Budget{Clock: problem.Time, Amount: 0.00025}}
	for _, field := range mapping(&want) {
		field.Set(sample(field.Type()))
	}
	args := Args(want)
	w, err := ParseWatch(args)
	if got := w.Spec(w.Problem); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%q\ngives %+v, %v\nwant  %+v", args, got, err, want)
	}
}

func TestDefaultsAreLeftOut(t *testing.T) {
	w, err := ParseWatch([]string{"spiral", "--init", "-2,3", "--drop", "-9", "--epochs", "010"})
	if got := Line(Args(w.Spec(w.Problem))...); err != nil || got != "descent spiral --init=-2,3 --drop=-9 --epochs 10" {
		t.Error(got, err)
	}
}

func TestAFlagIsNoValue(t *testing.T) {
	for _, line := range []string{"--save --csv", "--drop --json", "--target -l adam", "-l --json", "--epochs --csv"} {
		if _, err := ParseWatch(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), "not the flag") {
			t.Errorf("%s: %v", line, err)
		}
	}
}
