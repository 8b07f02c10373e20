// Package analyze answers questions about a problem or a lane: which rate suits
// it, what a step did, how low the loss can go, and who is ahead.
package analyze

import (
	"fmt"
	"math"
	"strconv"
)

var leadingDigits = [...]int{1, 2, 5}

// RungsPerDecade is the number of rungs from a rate to ten times that rate.
const RungsPerDecade = len(leadingDigits)

// Rung n of the ladder of rates is …, 0.5, 1, 2, 5, 10, … with rung 0 at 1.
func Rung(n int) float64 {
	decade := int(math.Floor(float64(n) / float64(RungsPerDecade)))
	rate, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", leadingDigits[n-RungsPerDecade*decade], decade), 64)
	return rate
}

// RungOf is the rung nearest to a rate.
func RungOf(rate float64) int { return int(math.Round(float64(RungsPerDecade) * math.Log10(rate))) }
