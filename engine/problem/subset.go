package problem

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A Subset is some rows of the training set or of the held-out one.
type Subset struct {
	HeldOut bool
	Rows    []int32
}

// Shuffle fills dst with the training rows in a random order, which the seed and
// the stream decide. It uses the generator's bits directly, as saved races need
// the same order in every Go release.
func (p *Problem) Shuffle(dst []int32, stream uint64) {
	const scatter = 0x9e3779b97f4a7c15 // so that neighbouring streams start far apart
	var source rand.PCG
	source.Seed(p.Spec.Seed, stream*scatter)
	for i, row := range p.Train.Rows {
		j, _ := bits.Mul64(source.Uint64(), uint64(i+1))
		dst[i] = dst[j]
		dst[j] = row
	}
}

// Sample returns n of the training rows, or all if there are no more. It is the
// same each time.
func (p *Problem) Sample(n int) []int32 {
	rows := make([]int32, len(p.Train.Rows))
	p.Shuffle(rows, sampleStream)
	return slices.Clone(rows[:min(n, len(rows))])
}

// On returns the problem with other rows to train and test on.
func (p *Problem) On(train []int32, test Subset) *Problem {
	q := *p
	q.Train.Rows, q.Test, q.TestRows = train, test, len(test.Rows)
	if !p.IsSurface() {
		q.TrainRows = len(train)
	}
	q.noteGuesses()
	q.noteTestRows()
	q.measureStart()
	return &q
}

// WithoutTest returns the problem with no test rows.
func (p *Problem) WithoutTest() *Problem { return p.On(p.Train.Rows, Subset{}) }

// Folds deals the rows into at most n subsets.
func (s Subset) Folds(n int) []Subset {
	folds := make([]Subset, min(n, len(s.Rows)))
	for i, row := range s.Rows {
		fold := &folds[i%len(folds)]
		fold.HeldOut, fold.Rows = s.HeldOut, append(fold.Rows, row)
	}
	return folds
}
