package augment

import (
	"github.com/akhar-ocr/akhar/internal/picture"
	"github.com/akhar-ocr/akhar/internal/simd"
)

// one is 1 in the fixed point of sines and slopes.
const one = 1 << 16

// sine returns the sine, in 1/one, of an angle in thousandths of a degree.
// It stands in for math.Sin, whose last bits differ between processors.
func sine(angle int) int {
	const turn, fine, pi = 360 * Unit, 1 << 28, 843314857 // π in 1/fine
	angle = (angle%turn + turn) % turn
	if angle >= turn/2 {
		return -sine(angle - turn/2)
	}
	x := min(angle, turn/2-angle) * pi / (turn / 2)
	sum := 0
	for n, term := 1, x; term != 0; n += 2 {
		sum += term
		term = -term * x / fine * x / fine / ((n + 1) * (n + 2))
	}
	return (sum + fine/one/2) / (fine / one)
}

func cosine(angle int) int { return sine(angle + 90*Unit) }

// rotate turns the ink by two shears, which is exact to 1.5% of the height at the limit of 10°.
func (w *Workspace) rotate(ranges []Range) {
	slope := sine(ranges[0].Draw(w.rng))
	for _, s := range [2]int{slope, -slope} {
		w.shear(s)
		w.img.Transpose(&w.a)
	}
}

// shear sets w.a to the ink with each row moved sideways in proportion to its number.
func (w *Workspace) shear(slope int) {
	src := w.img
	reach := (src.H - 1) * slope
	w.a.Fill(src.W+max(reach, -reach)/one+1, src.H, 0)
	w.b.Fill(src.W+2, 1, 0)
	for y := range src.H {
		shift := y*slope - min(reach, 0)
		part := int32(shift % one * picture.Sub / one)
		copy(w.b.Pix[1:], src.Row(y))
		simd.Filter(w.a.Row(y)[shift/one:][:src.W+1], w.b.Pix, []simd.Tap{{Weight: part}, {Offset: 1, Weight: picture.Sub - part}})
	}
}
