package augment

import (
	"math/rand/v2"

	"github.com/akhar-ocr/akhar/internal/picture"
	"github.com/akhar-ocr/akhar/internal/simd"
)

// Workspace applies effects. The zero value is ready; it keeps its buffers, so use one per goroutine.
type Workspace struct {
	img     *picture.Gray // the image in hand
	rng     *rand.Rand
	a, b, c picture.Gray
	resizer picture.Resizer
	spread  pointSpread
}

// Print turns img from ink coverage into a picture of the given height, through the steps.
// All of the ink stays inside. Without a paper step, it is black on white.
func (w *Workspace) Print(img *picture.Gray, height int, steps Steps, rng *rand.Rand) {
	onInk := 0
	for onInk < len(steps) && steps[onInk].effect.stage == inking {
		onInk++
	}
	w.Apply(img, steps[:onInk], rng)
	w.frame(height)
	if onInk == len(steps) || steps[onInk].effect.stage != printing {
		w.print(255, 0)
	}
	w.Apply(img, steps[onInk:], rng)
}

// Apply changes a picture by the steps, drawing their parameters from rng.
func (w *Workspace) Apply(img *picture.Gray, steps Steps, rng *rand.Rand) {
	w.img, w.rng = img, rng
	for _, step := range steps {
		step.effect.apply(w, step.ranges)
	}
}

// keep makes a buffer the image in hand, and the old image a buffer.
func (w *Workspace) keep(result *picture.Gray) { *w.img, *result = *result, *w.img }

// frame puts the ink at a random level in an image of the given height, with a row to spare
// above and below. Ink that is too tall is shrunk.
func (w *Workspace) frame(height int) {
	ink, room := w.img.Rows(w.img.InkRows()), height-2
	if ink.H > room {
		all := picture.Window{W: ink.W * picture.Sub, H: ink.H * picture.Sub}
		w.resizer.Resize(&w.b, &ink, all, max(ink.W*room/ink.H, 1), room)
		ink = w.b
	}
	w.a.Fill(ink.W, height, 0)
	copy(w.a.Pix[(1+w.rng.IntN(room-ink.H+1))*ink.W:], ink.Pix)
	w.keep(&w.a)
}

// blend sets the image to a where weight is 0 and to b where it is 255. None of them may be w.c.
func (w *Workspace) blend(a, b, weight *picture.Gray) {
	w.c.Reshape(w.img.W, w.img.H)
	simd.Blend(w.c.Pix, a.Pix, b.Pix, weight.Pix)
	w.keep(&w.c)
}
