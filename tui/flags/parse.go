package flags

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"descent/engine/formula"
	"descent/engine/problem"

	"github.com/alecthomas/kong"
)

// NewParser returns a parser for a grammar that is made of this package's flags.
func NewParser(grammar any, options ...kong.Option) *kong.Kong {
	common := []kong.Option{
		kong.Name("descent"),
		kong.WithHyphenPrefixedParameters(true), // as in --init -2,3
		kong.KindMapper(reflect.String, kong.MapperFunc(text)),
		kong.KindMapper(reflect.Int, kong.MapperFunc(wholeNumber)),
		kong.KindMapper(reflect.Uint64, kong.MapperFunc(wholeNumber)),
		kong.Vars{"seed": fmt.Sprint(problem.DefaultSeed)},
	}
	return kong.Must(grammar, append(common, options...)...)
}

// ParseWatch reads the arguments of a new race, such as a lesson's. Among them,
// --help is a mistake like any other.
func ParseWatch(args []string) (Watch, error) {
	var w Watch
	if _, err := NewParser(&w, kong.NoDefaultHelp()).Parse(args); err != nil {
		return w, problem.SpecError(err.Error())
	}
	return w, nil
}

// Explain adds what to do about it to the error from parsing a command line.
func Explain(err error, args []string) error {
	for _, arg := range args {
		if _, mistake := formula.ParseSurface(arg); mistake == nil && len(arg) > len("-x") && arg[0] == '-' {
			return problem.SpecErrorf("%s looks like a flag: for a formula, write %s", arg, quote("f="+arg))
		}
	}
	if slices.ContainsFunc(args, func(arg string) bool { return arg == "+" || arg == "-" }) {
		return problem.SpecError(err.Error() + ": a formula with spaces needs quotes, as in 'x^2 + y^2'")
	}
	return problem.SpecError(err.Error() + " (descent --help lists the commands and flags)")
}

// looksLikeFlag matches --csv and -l, but neither -2,3 nor the - of standard input.
var looksLikeFlag = regexp.MustCompile(`^(--.*|-[lh])$`)

// pop takes the next value. A flag in its place means that the value was left
// out, unless the two are joined by =.
func pop(ctx *kong.DecodeContext) (string, error) {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return "", errors.New("wants a value")
	}
	value := fmt.Sprint(token.Value)
	if flag := ctx.Value.Flag; flag != nil && token.Type == kong.UntypedToken && looksLikeFlag.MatchString(value) {
		return "", fmt.Errorf("wants a value, not the flag %s; if that is the value, write --%s=%s", value, flag.Name, value)
	}
	return value, nil
}

// text keeps a path's bytes, where kong would mend those that aren't UTF-8.
func text(ctx *kong.DecodeContext, target reflect.Value) error {
	value, err := pop(ctx)
	target.SetString(value)
	return err
}

// wholeNumber reads decimal digits, where kong would take 010 as octal.
func wholeNumber(ctx *kong.DecodeContext, target reflect.Value) error {
	value, err := pop(ctx)
	if err != nil {
		return err
	}
	if target.CanInt() {
		var n int
		n, err = strconv.Atoi(value)
		target.SetInt(int64(n))
	} else {
		var n uint64
		n, err = strconv.ParseUint(value, 10, 64)
		target.SetUint(n)
	}
	if errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("%s is too large", value)
	} else if err != nil {
		return fmt.Errorf("wants a whole number such as 10, not %q", value)
	}
	return nil
}
