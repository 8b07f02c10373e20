package report

import (
	"strings"
	"testing"

	"descent/engine/dataset"
	"descent/engine/problem"
)

func lane(t *testing.T, text string) problem.LaneSpec {
	s, err := problem.ParseLane(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTorchLines(t *testing.T) {
	for text, want := range map[string]string{
		"gd,lr=0.1,l2=0.01":       "SGD(model.parameters(), lr=0.1, weight_decay=0.01)",
		"adam,lr=1,beta1=0":       "Adam(model.parameters(), lr=1, betas=(0.0, 0.999), eps=1e-08)",
		"nesterov,lr=2e-5":        "SGD(model.parameters(), lr=2e-05, momentum=0.9, nesterov=True)",
		"rmsprop,lr=0.01,rho=0.9": "RMSprop(model.parameters(), lr=0.01, alpha=0.9, eps=1e-08)",
		"adamw,lr=0.001":          "AdamW(model.parameters(), lr=0.001, betas=(0.9, 0.999), eps=1e-08, weight_decay=0.01)",
	} {
		if got := strings.Join(Torch(lane(t, text), 10), "\n"); got != "torch.optim."+want {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestACommandIsSafeToPaste(t *testing.T) {
	setup := &problem.Setup{TrainRows: 100, Given: problem.Spec{
		Problem: "my $data.csv", Seed: 3, Init: "-1,2", Budget: problem.Budget{Clock: problem.Time, Amount: 1.5},
		File: dataset.Options{Target: "it's", Holdout: new(0.0)},
	}}
	want := `descent 'my $data.csv' --seed 3 --init=-1,2 --target 'it'"'"'s' --holdout 0 --time 1.5s -l 'adam,batch=4,lr=0.1,beta1=0.5,name=a;b'`
	if got := Command(setup, lane(t, "adam,batch=4,lr=0.1,beta1=0.5,name=a;b")); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
