package store_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/engine/train"
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func privateState(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	xdg.Reload()
}

func do(race *engine.Race, times int, commands ...engine.Command) engine.Snapshot {
	for _, c := range slices.Repeat(commands, times) {
		race.Send(c)
	}
	return race.Rest()
}

// edited is a paused race with a copy, edits, and a lane that was never on.
func edited(t *testing.T) *engine.Race {
	p := must(problem.Load(t.Context(), problem.Spec{
		Problem: "spiral", Model: "mlp:3", Seed: 7, Budget: problem.Budget{Clock: problem.Epochs, Amount: 4},
		Lanes: []string{"adam,batch=50,lr=0.05,schedule=cosine", "nesterov,batch=7,lr=0.1,l2=0.001", "adadelta"},
	}, nil, nil))
	from := must(engine.Lineup(p))
	from.Paused, from.Speed, from.Lanes[2].On = true, engine.FullSpeed, false
	race := engine.Start(p, from, engine.Options{Watched: true, Detail: train.PerStep})
	t.Cleanup(func() { race.Stop() })
	do(race, 5, engine.Step())
	do(race, 1, engine.Copy(1), engine.ScaleRate(3, 1), engine.Step(), engine.ScaleBatch(3, 1))
	do(race, 4, engine.Step())
	return race
}

func resume(t *testing.T, path string) *engine.Race {
	p, from, err := engine.Reload(t.Context(), must(store.Read(path)), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	race := engine.Start(p, from, engine.Options{Watched: true, Detail: train.PerStep})
	t.Cleanup(func() { race.Stop() })
	return race
}

// onward goes back past the edits, and then to the end.
func onward(race *engine.Race) []train.Lane {
	do(race, 7, engine.StepBack())
	return do(race, 1, engine.Toggle(2), engine.TogglePause()).Lanes
}

func TestAResumedRaceGivesTheSameBits(t *testing.T) {
	race, path := edited(t), filepath.Join(t.TempDir(), "race")
	if err := store.Write(path, race.Rest()); err != nil {
		t.Fatal(err)
	}
	resumed := onward(resume(t, path))
	for i, want := range onward(race) {
		describe := func(l train.Lane) string {
			return fmt.Sprint(l.Spec, l.Edits, l.Now.Step, l.Now.Values.Floats(), len(l.Curve), l.Epochs[0], l.Epochs.Last().TrainLoss)
		}
		if got := resumed[i]; !got.Finished() || describe(got) != describe(want) {
			t.Errorf("resumed to\n%s, want\n%s", describe(got), describe(want))
		}
	}
}

// The file must never be made again: it stands for those that users have. Its
// later losses pin the data, start values and shuffles that go with it.
func TestVersion1StillOpens(t *testing.T) {
	race := resume(t, "testdata/version1.descent")
	saved := race.Rest().Lanes
	if len(saved) != 4 || saved[2].On || len(saved[0].Curve) != 11 || saved[3].Current().String() != "nesterov,batch=14,lr=0.2,l2=0.001,gamma=0.9,schedule=constant,name=mini-batch nesterov copy" {
		t.Fatalf("%+v", saved)
	}
	if again := do(race, 1, engine.StepBack(), engine.Step()).Lanes[3]; !near(again.Curve.Last().TrainLoss, saved[3].Curve.Last().TrainLoss) {
		t.Error("replaying from the start doesn't lead to the saved state")
	}
	for i, want := range map[int]float64{0: 0.5845739160512735, 1: 0.5154884477909475, 3: 0.5164989608096935} {
		if got := do(race, 1, engine.Pause(), engine.TogglePause()).Lanes[i].Curve.Last().TrainLoss; !near(got, want) {
			t.Errorf("lane %d ends at %v, want %v", i+1, got, want)
		}
	}
}

func near(got, want float64) bool { return got > want*(1-1e-9) && got < want*(1+1e-9) }

func TestDamageIsNoticed(t *testing.T) {
	good, path := must(os.ReadFile("testdata/version1.descent")), filepath.Join(t.TempDir(), "race")
	read := func(data []byte) (string, error) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := store.Read(path)
		var text string
		for _, l := range s.Lanes {
			text += fmt.Sprint(l.Spec, l.Edits, l.Curve, l.Now.Values)
		}
		return text, err
	}
	want := must(read(good))
	for at := 0; at < len(good); at += 23 {
		if _, err := read(good[:at]); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Fatalf("cut at %d: %v", at, err)
		}
		flipped := bytes.Clone(good)
		flipped[at] ^= 0x10
		if got, err := read(flipped); err == nil && got != want {
			t.Fatalf("a change at %d went unnoticed", at)
		}
	}

	var newer bytes.Buffer
	archive := zip.NewWriter(&newer)
	must(must(archive.Create("race.json")).Write([]byte(`{"format": "descent race", "version": 99, "lanes": 5}`)))
	if _, err := read(must(&newer, archive.Close()).Bytes()); err == nil || !strings.Contains(err.Error(), "newer descent") {
		t.Errorf("a newer file: %v", err)
	}
}

func TestAutomaticSavesArePrivateAndFew(t *testing.T) {
	privateState(t)
	race := edited(t).Rest()
	keeping, last := &store.Saver{}, ""
	keeping.KeepNext()
	kept := must(keeping.Save(race))
	for range store.MostAutomatic + 3 {
		last = must(new(store.Saver).Save(race))
	}
	saves := must(filepath.Glob(filepath.Join(store.Folder(), "*.descent")))
	if len(saves) != store.MostAutomatic+1 || !slices.Contains(saves, kept) || must(store.Latest()) != last {
		t.Errorf("the latest is %s, of %v", last, saves)
	}
	for _, path := range []string{store.Folder(), last} {
		if mode := must(os.Stat(path)).Mode().Perm(); mode&0o077 != 0 {
			t.Errorf("%s is %v", path, mode)
		}
	}
}

func TestAFailedSaveGoesToTheFolder(t *testing.T) {
	privateState(t)
	folder := t.TempDir()
	saver := must(store.NewSaver(filepath.Join(folder, "race")))
	if err := os.Remove(folder); err != nil {
		t.Fatal(err)
	}
	if path, err := saver.Save(edited(t).Rest()); err == nil || filepath.Dir(path) != store.Folder() || len(must(store.Read(path)).Lanes) != 4 {
		t.Errorf("saved to %q: %v", path, err)
	}
}
