package problem

import (
	"context"

	"descent/engine/history"
)

// MaxSeeds is the most that --seeds takes.
const MaxSeeds = 100

// SeedCount is the number of seeds that every lane runs on.
func (s Spec) SeedCount() int { return max(1, s.Seeds) }

// A seededStart is the random start values of one seed, and their measurement.
type seededStart struct {
	origin   []float64
	measured history.Point
}

// drawStarts prepares the seeds after the first.
func (p *Problem) drawStarts(ctx context.Context) error {
	if p.Spec.Init != "random" {
		return nil
	}
	for k := 1; k < p.Spec.SeedCount() && ctx.Err() == nil; k++ {
		q, err := p.Reseeded(p.Spec.Seed + uint64(k))
		if err != nil {
			return err
		}
		p.laterStarts = append(p.laterStarts, seededStart{q.Origin, q.Start})
	}
	return ctx.Err()
}

// OnSeed returns the problem with the start values and shuffles of its seed plus
// k, which must be below the SeedCount. The rows stay as they are.
func (p *Problem) OnSeed(k int) *Problem {
	if k == 0 {
		return p
	}
	q := *p
	q.Spec.Seed += uint64(k)
	if p.Spec.Init == "random" {
		q.Origin, q.Start = p.laterStarts[k-1].origin, p.laterStarts[k-1].measured
	}
	return &q
}
