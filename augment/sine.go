package augment

// One is 1 in the fixed point of sines and slopes.
const One = 1 << 16

// Sine returns the sine, in 1/One, of an angle in thousandths of a degree.
// It stands in for math.Sin, whose last bits differ between processors.
func Sine(angle int) int {
	const turn, fine, pi = 360 * Unit, 1 << 28, 843314857 // π in 1/fine
	angle = (angle%turn + turn) % turn
	if angle >= turn/2 {
		return -Sine(angle - turn/2)
	}
	x := min(angle, turn/2-angle) * pi / (turn / 2)
	sum := 0
	for n, term := 1, x; term != 0; n += 2 {
		sum += term
		term = -term * x / fine * x / fine / ((n + 1) * (n + 2))
	}
	return (sum + fine/One/2) / (fine / One)
}

// Cosine is like Sine.
func Cosine(angle int) int { return Sine(angle + 90*Unit) }
