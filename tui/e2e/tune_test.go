//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheWinnerOfASearchIsSavedAndReplaysToItsBestEpoch(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	rng := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString(`"left, out",a,b,c,d,e,f,y` + "\n")
	for range 300 {
		x := rng.NormFloat64()
		fmt.Fprintf(&text, "%.3f,%.3f,", rng.NormFloat64(), x)
		for range 5 {
			fmt.Fprintf(&text, "%.3f,", rng.NormFloat64())
		}
		fmt.Fprintln(&text, x+rng.NormFloat64() > 0)
	}
	u.write("noisy.csv", text.String())
	out, errs, status := u.run("tune", "noisy.csv", "--drop", `left\, out`, "--model", "mlp:64", "-l", "adam,batch=16,lr=0.005",
		"--epochs", "100", "--json", "--save", "winner.descent")
	var search struct {
		Problem struct {
			Guess float64 `json:"baseline_error"`
		}
		Best struct {
			Epochs  float64
			Loss    float64 `json:"test_loss"`
			Error   float64 `json:"test_error"`
			Command string
		}
		Trials []struct {
			Epochs float64
			Best   float64 `json:"validation_loss"`
			Last   float64 `json:"last_validation_loss"`
		}
	}
	if err := json.Unmarshal([]byte(out), &search); err != nil || status != 0 {
		t.Fatal(err, errs)
	}
	best, trial := search.Best, search.Trials[0]
	if trial.Epochs != 100 || trial.Last < 1.3*trial.Best || best.Epochs > 20 || best.Loss > 0.69 || best.Error >= search.Problem.Guess {
		t.Errorf("want a trial that overfits, stopped early: %+v", search)
	}

	replayed, err := u.command("sh", "-c", best.Command+" --json").Output()
	u.must(err)
	resumed, _, _ := u.run("resume", "winner.descent", "--json")
	for name, text := range map[string]string{"replay": string(replayed), "save": resumed} {
		var race struct {
			Lanes []struct {
				Epochs []struct {
					Loss float64 `json:"test_loss"`
				}
			}
		}
		u.must(json.Unmarshal([]byte(text), &race))
		if ends := race.Lanes[0].Epochs; len(ends) != int(best.Epochs)+1 || ends[len(ends)-1].Loss != best.Loss {
			t.Errorf("the %s has %v, and the verdict %+v", name, ends, best)
		}
	}
}
