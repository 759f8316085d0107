package model

import (
	"fmt"

	"github.com/akhar-ocr/akhar/trainer/ops"
)

// shape is the size of a batch, padding included.
type shape struct {
	lines, width int
	tokens       int // 0 for reading
}

// inputs is where a batch lies on the device, in one piece.
type inputs struct {
	all, widths, pixels ops.Mem
	labels              ops.Labels
}

func (g *graph) inputs(s shape, height int) inputs {
	in := inputs{widths: g.alloc(s.lines)}
	in.labels = ops.Labels{Lengths: g.alloc(s.lines), Tokens: g.alloc(s.lines * s.tokens), Width: s.tokens}
	in.pixels = g.alloc((s.lines*height*s.width + 3) / 4)
	in.all = ops.Mem{Block: g.arena, Off: in.widths.Off, Len: g.arenaWords - in.widths.Off}
	return in
}

// objective is what training minimises: ctcWeight × CTC + (1 − ctcWeight) × attention.
type objective struct {
	ctcWeight float32
	totals    ops.Mem
}

// build records the recogniser, with the decoder and the losses if the graph is for training.
// It returns the CTC logits, a cell for each frame.
func (m *Model) build(g *graph, s shape, goal objective) (inputs, ops.Tensor) {
	c, tokens := &m.Config, m.Alphabet.Size()
	in := g.inputs(s, c.Height)
	x := ops.Tensor{N: s.lines, W: s.width, H: c.Height, C: 1, Lengths: in.widths, Shrink: 1}
	x.Data = g.alloc(x.Words())
	g.add(&ops.Pixels{Source: in.pixels, Y: x})

	features := encode(g, c, x)
	logits := reshape(g.conv("ctc", features, layer{channels: c.Frames * tokens, adam: true}), c.Frames)
	if g.training {
		loss := func(logits ops.Tensor, weight float32, stat int) ops.Loss {
			return ops.Loss{Logits: logits, Labels: in.labels, Weight: weight, Total: goal.totals.Slice(stat, 1)}
		}
		g.add(&ops.CTC{Loss: loss(logits, goal.ctcWeight, ops.StatCTC)})
		next := decode(g, &c.Decoder, features, in.labels, tokens)
		g.add(&ops.CrossEntropy{Loss: loss(next, 1-goal.ctcWeight, ops.StatAttention)})
		ops.MarkFresh(g.operations)
	}
	return in, logits
}

// encode turns pixels into one vector for each column. The stem has no normalisation: it gains little,
// and batch statistics would tie a line's result to its neighbours and to the number of devices.
func encode(g *graph, c *Config, x ops.Tensor) ops.Tensor {
	for i, l := range c.Stem {
		x = g.conv(fmt.Sprint("stem.", i), x, layer{
			channels: l.Channels, down: same(3, l.Stride[0]), across: same(3, l.Stride[1]), relu: true, adam: i == 0,
		})
	}
	x = g.conv("project", reshape(x, 1), layer{channels: c.Width})
	for i := range c.Blocks {
		name := fmt.Sprint("blocks.", i)
		x = feedForward(g, name, x, layer{channels: 2 * c.Width, across: same(3, 1)})
	}
	return g.norm("norm", x)
}

// feedForward returns x + Linear(ReLU(hidden(Norm(x)))).
func feedForward(g *graph, name string, x ops.Tensor, hidden layer) ops.Tensor {
	hidden.relu = true
	h := g.conv(name+".hidden", g.norm(name+".norm", x), hidden)
	return g.conv(name+".out", h, layer{channels: x.C, residual: &x})
}

// decode returns the logits of each token of the labels, given those before it and the features.
func decode(g *graph, c *Decoder, features ops.Tensor, labels ops.Labels, tokens int) ops.Tensor {
	memory := g.positions(g.conv("bridge", features, layer{channels: c.Width}))
	x := g.like(ops.Tensor{N: features.N, W: labels.Width, H: 1, C: c.Width, Lengths: labels.Lengths, Shrink: 1}, nil)
	g.add(&ops.Embed{Labels: labels, Y: x, Table: g.param(Param{Name: "decoder.embedding", Shape: []int{tokens, c.Width}, spread: 0.5})})
	x = g.positions(x)
	for i := range c.Layers {
		name := fmt.Sprint("decoder.", i)
		h := g.norm(name+".self.norm", x)
		x = g.conv(name+".self.out", g.attend(name+".self", h, h, c.Heads, true), layer{channels: c.Width, residual: &x})
		h = g.attend(name+".cross", g.norm(name+".cross.norm", x), memory, c.Heads, false)
		x = g.gate(name+".cross.gate", g.conv(name+".cross.out", h, layer{channels: c.Width}), x)
		x = feedForward(g, name, x, layer{channels: c.Hidden})
	}
	return g.conv("decoder.head", g.norm("decoder.norm", x), layer{channels: tokens, adam: true})
}
