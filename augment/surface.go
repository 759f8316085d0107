package augment

// paper lays the ink on paper, each of a level of its own.
func (w *Workspace) paper(ranges []Range) {
	w.print(byte(ranges[0].Whole(w.rng)), byte(ranges[1].Whole(w.rng)))
}

func (w *Workspace) print(paper, ink byte) {
	w.a.Fill(w.img.W, w.img.H, paper)
	w.b.Fill(w.img.W, w.img.H, ink)
	w.blend(&w.a, &w.b, w.img)
}

// texture mottles the paper, in blotches of about the given size.
func (w *Workspace) texture(ranges []Range) {
	depth, size := ranges[0].Whole(w.rng), ranges[1].Whole(w.rng)
	w.c.Reshape(w.img.W/size+2, w.img.H/size+2)
	for i := range w.c.Pix {
		w.c.Pix[i] = byte(255 - w.rng.IntN(depth+1))
	}
	w.shade()
}

// light dims each corner by its own amount.
func (w *Workspace) light(ranges []Range) {
	w.c.Reshape(2, 2)
	for i := range w.c.Pix {
		w.c.Pix[i] = byte(ranges[0].Whole(w.rng))
	}
	w.shade()
}

// shade multiplies the picture by the smooth field through the grid in w.c.
func (w *Workspace) shade() {
	w.resizer.Field(&w.b, &w.c, w.img.W, w.img.H)
	w.a.Fill(w.img.W, w.img.H, 0)
	w.blend(&w.a, w.img, &w.b)
}
