package analyze

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestASampleCountsAFailedSeedAsTheWorst(t *testing.T) {
	never := math.Inf(1)
	s := Sample{4, never, 1, 2}
	if low, high := s.Range(); s.Median() != 3 || low != 1 || high != 4 || math.Abs(s.Spread()-math.Sqrt(7.0/3)) > 1e-15 {
		t.Errorf("median %v, from %v to %v, spread %v", s.Median(), low, high, s.Spread())
	}
	if median := (Sample{1, never, never}).Median(); median != never {
		t.Errorf("the median is %v although most seeds failed", median)
	}
}

func TestTheChanceOfAGapIsSciPys(t *testing.T) {
	// scipy.stats.ttest_ind(a, b, equal_var=False).pvalue
	const want = 0.04240913430113722
	if got := chanceOfGap(Sample{1, 2, 4, 3, 2.5}, Sample{4, 9, 5, 7, 3}); math.Abs(got-want) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoiseIsRarelyCalledADifferenceAndAGapIsFound(t *testing.T) {
	const races, lanes, seeds = 1000, 4, 5
	rng := rand.New(rand.NewPCG(1, 2))
	share := func(lead float64, holds func(map[int]Rank) bool) (count float64) {
		for range races {
			samples := map[int]Sample{}
			for i := range lanes * seeds {
				samples[i%lanes] = append(samples[i%lanes], 10+rng.NormFloat64()+lead*float64(min(1, i%lanes)))
			}
			if holds(compare(samples, nil).Ranks) {
				count++
			}
		}
		return count / races
	}
	if alarms := share(0, func(ranks map[int]Rank) bool { return len(ranks) < lanes }); alarms > falseAlarms {
		t.Errorf("equal lanes were told apart in %v of races", alarms)
	}
	if found := share(4, func(ranks map[int]Rank) bool { return ranks[0] == Ahead }); found < 0.9 {
		t.Errorf("a lead of four standard deviations was found in %v of races", found)
	}
}
