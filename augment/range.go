package augment

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Unit is 1 in the thousandths that values are drawn in.
const Unit = 1000

// Range is an interval from which a value is drawn uniformly, afresh for each line.
type Range [2]float64

// Draw returns a value of the range, in thousandths.
func (r Range) Draw(rng *rand.Rand) int {
	low, high := thousandths(r[0]), thousandths(r[1])
	return low + rng.IntN(high-low+1)
}

// Within returns an error unless r runs upwards inside limits.
func (r Range) Within(limits Range) error {
	if limits[0] <= r[0] && r[0] <= r[1] && r[1] <= limits[1] {
		return nil
	}
	return fmt.Errorf("%v must run upwards, between %v and %v", r, limits[0], limits[1])
}

func thousandths(v float64) int { return int(math.Round(v * Unit)) }

// Whole returns a whole number of the range.
func (r Range) Whole(rng *rand.Rand) int {
	low, high := int(math.Round(r[0])), int(math.Round(r[1]))
	return low + rng.IntN(high-low+1)
}

// UnmarshalYAML reads a range from [low, high] or from one number.
func (r *Range) UnmarshalYAML(decode func(any) error) error {
	if decode(&r[0]) == nil {
		r[1] = r[0]
		return nil
	}
	var pair []float64
	if err := decode(&pair); err != nil {
		return err
	}
	if len(pair) != len(r) {
		return fmt.Errorf("%v must be one number, or [low, high]", pair)
	}
	*r = Range(pair)
	return nil
}

// Happens reports true with probability p.
func Happens(p float64, rng *rand.Rand) bool { return rng.IntN(Unit) < thousandths(p) }
