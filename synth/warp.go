package synth

import (
	"image"
	"math/rand/v2"
)

// warp is a smooth displacement over a glyph's box: a bicubic Bézier patch of random controls.
type warp struct {
	box      image.Rectangle
	controls [4][4]image.Point
}

// newWarp returns a warp whose controls move by up to amount, and by less in a small glyph.
// Within a glyph, points move by about a third of that.
func newWarp(box image.Rectangle, amount int, rng *rand.Rand) *warp {
	w := &warp{box: box}
	across, down := min(amount, amount*box.Dx()*3/(2*em)), min(amount, amount*box.Dy()*3/(2*em))
	for i := range 16 {
		w.controls[i/4][i%4] = image.Pt(rng.IntN(2*across+1)-across, rng.IntN(2*down+1)-down)
	}
	return w
}

// bernstein returns the four cubic weights at a place in a range, which sum to 1<<24.
func bernstein(at, from, to int) [4]int {
	t := min(max((at-from)*256/(to-from+1), 0), 256)
	s := 256 - t
	return [4]int{s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t}
}

// at returns the displacement of a point.
func (w *warp) at(p image.Point) image.Point {
	across, down := bernstein(p.X, w.box.Min.X, w.box.Max.X), bernstein(p.Y, w.box.Min.Y, w.box.Max.Y)
	var x, y int
	for i := range w.controls {
		c := &w.controls[i]
		x += down[i] * (across[0]*c[0].X + across[1]*c[1].X + across[2]*c[2].X + across[3]*c[3].X)
		y += down[i] * (across[0]*c[0].Y + across[1]*c[1].Y + across[2]*c[2].Y + across[3]*c[3].Y)
	}
	return image.Pt(x>>48, y>>48)
}
