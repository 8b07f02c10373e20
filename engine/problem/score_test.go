package problem

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"descent/engine/dataset"
)

// testedOn loads an unscaled linear model, whose weight is 2 and whose bias is 1.
func testedOn(t *testing.T, training, test string) *Problem {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.csv")
	if err := os.WriteFile(path, []byte(test), 0o600); err != nil {
		t.Fatal(err)
	}
	spec := Spec{Problem: "-", Init: "2,1", File: dataset.Options{Test: path, Scale: dataset.ScaleNone}}
	p, err := Load(t.Context(), spec, strings.NewReader(training), nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// The wanted values are scikit-learn's roc_auc_score and r2_score.
func TestAUCAndR2(t *testing.T) {
	const classes, amounts = "x,y\n1,0\n2,1\n3,0\n", "x,y\n1,0.5\n2,1\n3,7\n"
	p := testedOn(t, classes, "x,y\n.1,0\n.4,0\n.35,1\n.8,1\n.4,1\n-1,0\n2,0\n.4,1\n.7,1\n")
	if got := p.AUC(p.Origin); math.Abs(got-0.65) > 1e-15 || p.HasR2() {
		t.Errorf("AUC %v", got)
	}
	if got := p.AUC([]float64{0, 1}); got != 0.5 {
		t.Errorf("a model that scores all rows alike has an AUC of %v", got)
	}
	p = testedOn(t, amounts, "x,y\n.1,1.5\n.4,2\n.35,1\n.8,3.5\n.4,2.5\n-1,-1\n2,4\n.4,1\n.7,2\n")
	if got := p.R2(p.Start.TestError); math.Abs(got-0.7874285714285715) > 1e-14 || p.HasAUC() {
		t.Errorf("R² %v", got)
	}

	oneClass, oneAmount := testedOn(t, classes, "x,y\n1,1\n2,1\n"), testedOn(t, amounts, "x,y\n1,3\n2,3\n")
	if !math.IsNaN(oneClass.AUC(oneClass.Origin)) || !math.IsNaN(oneAmount.R2(1)) {
		t.Error("test rows that all have the same target have no AUC and no R²")
	}
}
