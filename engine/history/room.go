package history

import "unsafe"

// PointBytes is the size of a Point.
const PointBytes = int(unsafe.Sizeof(Point{}))

// Room is how much of its past one run may keep. A run is one lane on one seed.
type Room struct {
	Curve, Epochs   int // in points
	CheckpointBytes int
}

// roomyRuns is how many runs can each have the most room. More share what those would have.
const roomyRuns = 9

// RoomFor is the room of each run in a race of so many.
func RoomFor(runs int) Room {
	const leastPoints = 128 // for thinning to have something to keep
	share := func(most int) int { return most * roomyRuns / max(roomyRuns, runs) }
	return Room{
		Curve:           max(leastPoints, share(1<<15)),
		Epochs:          max(leastPoints, share(1<<17)),
		CheckpointBytes: share(32 << 20),
	}
}

// The bounds on the number of a run's checkpoints, whatever its room.
const (
	MostCheckpoints  = 64
	LeastCheckpoints = 2
)
