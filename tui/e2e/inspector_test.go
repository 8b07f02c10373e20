//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheInspectorNamesWhatMadeALaneDiverge(t *testing.T) {
	t.Parallel()
	var rows strings.Builder
	rows.WriteString("age,size,price\n")
	for i := range 2000 {
		age, size := 20+i*7%41, i*11%13
		price := age + 3*size + i%5
		if i == 1234 {
			age = 4100
		}
		fmt.Fprintf(&rows, "%d,%d,%d\n", age, size, price)
	}
	for args, wants := range map[string][]string{
		"homes.csv --holdout 0 -l sgd,lr=0.02":  {"Row #1235 has age = 4100", `1 of 2,000: #1235`},
		"ravine -l gd,lr=0.045":                 {"began at step 1", "rate 0.045 is above 0.04,"},
		"ravine -l nesterov,lr=0.045,gamma=0.5": {"rate 0.045 is above 0.03,"},
		"x-log(x) --init 3 -l gd,lr=5":          {"lands where the function is undefined", "→ undefined", "directions along x"},
		"x^2+y^2 -l root.rule,lr=0.1":           {"got NaN from its rule", `→ \(NaN, `, "The rule makes size NaN"},
		"homes.csv -l root.rule,lr=0.1":         {"The rule makes size NaN"},
	} {
		u := newUser(t)
		u.write("homes.csv", rows.String())
		u.write("root.rule", "size = sqrt(g)\ntheta = theta - lr*size\n")
		term := u.open(80, 24, strings.Fields(args)...)
		term.press("+++++i")
		term.await(wants...)
	}
}

// With one standardised feature, the Hessian of least squares is the identity.
func TestTheInspectorGivesALinearModelsStableRate(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("line.csv", "x,y\n1.5,2.5\n2.5,2.9\n4.5,6.1\n7.5,7.2\n9.5,11.3\n")
	term := u.open(80, 24, "line.csv", "--paused", "-l", "gd,lr=0.1", "-l", "momentum,batch=full,lr=4", "-l", "adam,lr=0.1")
	term.press("i")
	term.await(`stable rate +below 2 here \(curvature 1\)`)
	term.press("nj")
	term.await(`below 3.8 here \(curvature 1\); its rate is above`)
	term.press("j")
	term.await("2 for gd")
}

func TestTheInspectorShowsNesterovsLookAhead(t *testing.T) {
	t.Parallel()
	term := newUser(t).open(120, 40, "two-points", "--paused", "-l", "nesterov,batch=1")
	term.press(strings.Repeat("n", 40) + "i")
	term.await("step 40,", "◇", "look-ahead", "velocity", "gradient there", "unused")
}
