package history

import (
	"slices"
	"testing"
)

func TestLongSeriesStayBoundedAndKeepSpikes(t *testing.T) {
	const limit, steps = 1024, 500_000
	var s Series
	for step := range steps {
		loss := map[int]float64{777: 9, 123_456: 8, 400_001: -5}[step]
		if s = s.Add(Point{Step: step, TrainLoss: loss}, limit); len(s) > limit {
			t.Fatalf("%d points at step %d", len(s), step)
		}
	}
	for _, step := range []int{0, 1, 2, 777, 123_456, 400_001, steps - 1} {
		if s.Until(step).Last().Step != step {
			t.Errorf("step %d is gone", step)
		}
	}
}

func TestGoingBackLeavesEarlierSnapshotsAlone(t *testing.T) {
	var s Series
	for step := range 5 {
		s = s.Add(Point{Step: 10 * step, Seconds: float64(step)}, 64)
	}
	before := slices.Clone(s)
	if rewound := s.Until(25).Add(Point{Step: 25}, 64); len(rewound) != 4 || !slices.Equal(s, before) {
		t.Errorf("rewound to %v, leaving %v", rewound, s)
	}
	if got := s.Between(25).Seconds; got != 2.5 {
		t.Errorf("step 25 is at %v s, want 2.5", got)
	}
}
