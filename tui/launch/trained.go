package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/engine/torch"
	"descent/engine/trained"
	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
)

// A savedModel is a lane of a saved race.
type savedModel struct {
	trained.Model
	race engine.Snapshot
	out  Output
}

// pick opens a save, and says which lane it takes: that of the given number, or else the best.
func (o Output) pick(save string, number *int) (*savedModel, error) {
	race, err := store.Read(save)
	if err != nil {
		return nil, err
	}
	m, err := trained.Best(race)
	if number != nil {
		m, err = trained.Pick(race, *number)
	}
	if err != nil {
		return nil, err
	}
	loss := "training loss"
	if m.TestRows > 0 {
		loss = "test loss"
	}
	if number == nil && len(race.Racing()) > 1 {
		loss = "the lowest " + loss + ","
	}
	o.note(fmt.Sprintf("Using lane %d (%s) after %s, with %s %s.",
		m.Number, m.Lane.Current().Name, look.Counted(m.Lane.Now.Step, "step"), loss, look.Loss(m.Loss())))
	return &savedModel{Model: m, race: race, out: o}, nil
}

// reload prepares the race's data again, which also gives the model its transform.
func (m *savedModel) reload(ctx context.Context, stdin *os.File) (*problem.Problem, error) {
	o := m.out.open(ctx, reloading(m.race, stdin))
	if o.err != nil {
		return nil, o.err
	}
	m.Setup = &o.problem.Setup
	return o.problem, nil
}

// lossOfData is the part of an engine.ErrDataLost that says what became of the data.
func lossOfData(err error) string {
	return strings.TrimPrefix(err.Error(), engine.ErrDataLost.Error()+": ")
}

func withoutPreparation(err error) error {
	if errors.Is(err, engine.ErrDataLost) {
		return fmt.Errorf("this save is from an older descent, so it needs the data that it was trained on: %s", lossOfData(err))
	}
	return err
}

// Predict writes a saved lane's predictions for a file's rows, as CSV.
func (o Output) Predict(ctx context.Context, save string, file dataset.Options, number *int) error {
	m, err := o.pick(save, number)
	if err != nil {
		return err
	}
	if m.Transform == nil {
		training := os.Stdin
		if file.Path == "-" {
			training = nil
		}
		if _, err := m.reload(ctx, training); err != nil {
			return withoutPreparation(err)
		}
	}
	failure, interrupted := prepared(ctx, func() error {
		predictions := report.NewPredictions(os.Stdout, m.Classes)
		notes, err := m.Predict(ctx, file, os.Stdin, predictions.Write)
		flushErr := predictions.Flush()
		if len(notes) > 0 {
			o.note(notes...)
		}
		return cmp.Or(err, flushErr)
	})
	return cmp.Or(interrupted, failure)
}

// Export writes a saved lane to a folder, with all that can go with it.
func (o Output) Export(ctx context.Context, save, folder string, number *int) error {
	m, err := o.pick(save, number)
	if err != nil {
		return err
	}
	p, lost := m.reload(ctx, os.Stdin)
	if lost != nil && (m.Transform == nil || !errors.Is(lost, engine.ErrDataLost)) {
		return withoutPreparation(lost)
	}
	written, err := m.Export(ctx, folder, p)
	if ctx.Err() != nil {
		return screen.ErrInterrupted
	} else if err != nil {
		return err
	}
	o.note(fmt.Sprintf("Wrote %s to %s.", strings.Join(written, ", "), dataset.Printable(folder)))
	if lost != nil {
		return fmt.Errorf("%s and %s need the data that the race was trained on: %s", trained.DataFile, trained.ScriptFile, lossOfData(lost))
	}
	if !torch.Has(m.Lane.Spec) {
		o.note(fmt.Sprintf("PyTorch has no optimizer that steps as %s does, so there is no %s.", dataset.Printable(m.Lane.Spec.Optimizer.Name), trained.ScriptFile))
	}
	return nil
}
