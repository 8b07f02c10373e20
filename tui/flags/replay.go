package flags

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"al.essio.dev/pkg/shellescape"
	"github.com/alecthomas/kong"

	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/tui/look"
)

// Args are the arguments that parse as the spec, less those that have their defaults.
func Args(spec problem.Spec) []string {
	problem := cmp.Or(spec.File.Path, spec.Problem)
	if problem != "-" && strings.HasPrefix(problem, "-") {
		problem = "./" + problem
	}
	if spec.File.TestLabels != "" {
		spec.File.Labels += "," + spec.File.TestLabels
	}
	var unset Race
	parser := NewParser(&unset)
	_, _ = parser.Parse(nil) // fills in the defaults, and can't fail
	declared := map[string]*kong.Flag{}
	for _, flag := range parser.Model.Flags {
		declared[flag.Tag.Get("spec")] = flag
	}

	args := []string{problem}
	var lanes []string // last, where they are easiest to change
	for declaration, field := range mapping(&spec) {
		flag := declared[declaration.Tag.Get("spec")]
		switch value := field.Convert(declaration.Type); {
		case reflect.DeepEqual(value.Interface(), flag.Target.Interface()):
		case flag.Name == "lane":
			lanes = spell(flag, value)
		default:
			args = append(args, spell(flag, value)...)
		}
	}
	return slices.Concat(args, BudgetArgs(spec.Budget), lanes)
}

// spell writes a flag with its value. It is repeated for each item of a list.
func spell(flag *kong.Flag, value reflect.Value) (args []string) {
	switch value.Kind() {
	case reflect.Bool:
		return []string{"--" + flag.Name}
	case reflect.Slice:
		for _, item := range value.Seq2() {
			args = append(args, spell(flag, item)...)
		}
		return args
	}
	text := fmt.Sprint(reflect.Indirect(value))
	if flag.IsSlice() && flag.Tag.Sep == ',' {
		text = kong.JoinEscaped([]string{text}, flag.Tag.Sep)
	}
	switch {
	case strings.HasPrefix(text, "-"):
		return []string{"--" + flag.Name + "=" + text}
	case flag.Short != 0:
		return []string{"-" + string(flag.Short), text}
	}
	return []string{"--" + flag.Name, text}
}

// BudgetArgs are the arguments that give a budget: none for the zero budget.
func BudgetArgs(b problem.Budget) []string {
	if b.Clock == "" {
		return nil
	}
	return []string{"--" + string(b.Clock), Amount(b)}
}

// Amount is a budget as its flag takes it.
func Amount(b problem.Budget) string {
	if b.Clock == problem.Time {
		return strings.Replace(time.Duration(b.Amount*float64(time.Second)).String(), "µ", "u", 1)
	}
	return strconv.FormatFloat(b.Amount, 'f', -1, 64)
}

// Line is the descent command with these arguments, safe to show and to paste into a shell.
func Line(args ...string) string {
	words := []string{"descent"}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

// quote spells out in $'…' the bytes that can't be shown: a line break in a
// heading, or on an ASCII terminal an accent in a file's name.
func quote(arg string) string {
	beyondASCII := func(r rune) bool { return r > unicode.MaxASCII }
	if dataset.Printable(arg) == arg && (!look.OnlyASCII() || !strings.ContainsFunc(arg, beyondASCII)) {
		return shellescape.Quote(arg)
	}
	var spelled strings.Builder
	for _, b := range []byte(arg) {
		if b < ' ' || b > '~' || b == '\\' || b == '\'' {
			fmt.Fprintf(&spelled, `\x%02x`, b)
		} else {
			spelled.WriteByte(b)
		}
	}
	return "$'" + spelled.String() + "'"
}
