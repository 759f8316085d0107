// Package modeltest holds a tiny recogniser with odd sizes, and lines for it, for tests.
package modeltest

import (
	"math/rand/v2"

	"github.com/akhar-ocr/akhar/internal/script"
	"github.com/akhar-ocr/akhar/internal/testkit"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// Settings suit the tiny model.
var Settings = model.Settings{CTCWeight: 0.6, AdamRatio: 1, WeightDecay: 0.1, Clip: 1}

// Tiny returns the model, with its gates half open so that every parameter has a gradient.
func Tiny() *model.File {
	m := testkit.Must(model.New(model.Config{
		Height: 16, Width: 18, Blocks: 2, Frames: 2, Order: script.Drawn,
		Stem:    []model.StemLayer{{Channels: 4, Stride: [2]int{2, 2}}, {Channels: 7, Stride: [2]int{2, 1}}, {Channels: 8, Stride: [2]int{2, 2}}},
		Decoder: model.Decoder{Layers: 2, Width: 12, Heads: 2, Hidden: 20},
	}, "abcde", 1))
	for _, p := range m.Params {
		if p.Size() == 1 {
			m.Weights[p.Off] = 0.5
		}
	}
	return &model.File{Model: m}
}

// Lines returns noise of the given widths, with random labels.
func Lines(widths ...int) []model.Line {
	rng, lines := rand.New(rand.NewPCG(1, 1)), make([]model.Line, len(widths))
	for i, width := range widths {
		lines[i].Image.Reshape(width, 16)
		for at := range lines[i].Image.Pix {
			lines[i].Image.Pix[at] = byte(rng.Uint32())
		}
		for range width / 9 {
			lines[i].Tokens = append(lines[i].Tokens, 1+rng.Int32N(5))
		}
	}
	return lines
}

// Logits returns a copy of each line's logits.
func Logits(r *model.Runner, lines []model.Line) [][]float32 {
	all := make([][]float32, len(lines))
	testkit.Check(r.Logits(lines, func(i int, logits []float32) { all[i] = append(all[i], logits...) }))
	return all
}
