package engine_test

import (
	"testing"

	"descent/engine/internal/fixture"
	"descent/engine/problem"
	"descent/engine/train"
)

func TestRareCategoriesValidateAsTheyTest(t *testing.T) {
	const lane = "adam,batch=64,lr=0.01"
	p := fixture.Load(t, problem.Spec{Problem: "testdata/rare-categories.csv", Seed: 1, Model: "mlp:32", Budget: problem.ForEpochs(60)})
	validations, err := p.Validations(t.Context(), false)
	if err != nil {
		t.Fatal(err)
	}
	v := validations[0]
	if v.TrainRows+v.TestRows != p.TrainRows || len(v.Features) >= len(p.Features) {
		t.Errorf("validation has %d + %d rows and %d features, of %d and %d", v.TrainRows, v.TestRows, len(v.Features), p.TrainRows, len(p.Features))
	}
	tested, validated := run(t, p, train.PerEpoch, lane)[0].Curve.Last(), run(t, v, train.PerEpoch, lane)[0].Curve.Last()
	if ratio := validated.TestLoss / tested.TestLoss; ratio > 1.5 || ratio < 1/1.5 {
		t.Errorf("the validation loss is %v, and the test loss %v", validated.TestLoss, tested.TestLoss)
	}
}
