package problem

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"descent/engine/model"
)

// A Guess is the score of a model that ignores its inputs, and always says what was
// usual in the training rows: the mean, or the class shares and the commonest class.
type Guess struct {
	Loss  float64 `json:"loss"`
	Error float64 `json:"error"` // a share of wrong classes, or an RMSE
}

// noteGuesses must follow any change of Train or Test.
func (p *Problem) noteGuesses() {
	if p.IsSurface() {
		return
	}
	known := p.Backend.targets(p.Train)
	score := p.guessingScore(known, known)
	p.Baseline = score.Loss
	if p.TestRows > 0 {
		score = p.guessingScore(known, p.Backend.targets(p.Test))
	}
	p.Guess = Guess{Loss: score.Loss, Error: p.ErrorOf(score)}
}

// guessingScore is the mean score on some targets of guessing from the known ones.
func (p *Setup) guessingScore(known, targets []float64) model.Score {
	mean, variance := stat.PopMeanVariance(targets, nil)
	bias := stat.Mean(known, nil) - mean
	squaredMiss := variance + bias*bias
	if !p.Classifies() {
		return model.Score{Loss: squaredMiss / 2, Error: squaredMiss}
	}
	guessed, actual := p.classShares(known), p.classShares(targets)
	score := model.Score{Loss: squaredMiss / 2, Error: 1 - actual[floats.MaxIdx(guessed)]}
	if p.Spec.Model != "sigmoid" {
		unseen := 0.5 / float64(len(known)) // a class that training lacks is rare, not impossible
		score.Loss = 0
		for class, share := range actual {
			score.Loss -= share * math.Log(max(guessed[class], unseen))
		}
	}
	return score
}

func (p *Setup) classShares(targets []float64) []float64 {
	shares := make([]float64, len(p.Classes))
	for _, class := range targets {
		shares[int(class)]++
	}
	for class := range shares {
		shares[class] /= float64(len(targets))
	}
	return shares
}
