package analyze

import "descent/engine/train"

// A Warning is a reason not to trust a lane, however low its training loss.
type Warning string

// The warnings. A lane with none has the empty one.
const (
	WorseThanGuessing Warning = "worse_than_guessing"
	AboveItsLowest    Warning = "above_its_lowest"
)

// A test loss is well above its lowest if it has risen by both these shares.
const (
	riseOfLowest   = 0.1
	riseOfGuessing = 0.02 // so that a loss near zero may wobble
)

// WarningOf judges the test loss of a lane that has finished. It also returns the
// epoch at whose end that loss was lowest, as an index of the lane's Epochs.
func WarningOf(l *train.Lane) (warning Warning, lowest int) {
	if l.Setup.TestRows == 0 || l.Now.Step == 0 || !l.Finished() {
		return "", 0
	}
	for i := range l.Epochs {
		if l.Epochs[i].TestLoss < l.Epochs[lowest].TestLoss {
			lowest = i
		}
	}
	final, least, guessing := l.Curve.Last().TestLoss, l.Epochs[lowest].TestLoss, l.Setup.Guess.Loss
	switch {
	case guessing > 0 && final > guessing:
		return WorseThanGuessing, lowest
	case final-least > max(riseOfLowest*least, riseOfGuessing*guessing):
		return AboveItsLowest, lowest
	}
	return "", lowest
}
