package model

import (
	"math"

	"github.com/akhar-ocr/akhar/trainer/ops"
)

// alignment keeps every tensor on a cache line of its own, in words.
const alignment = 16

func align(words int) int { return (words + alignment - 1) &^ (alignment - 1) }

// graph records a network's operations on one shape of batch. With no memory given it only measures:
// it finds the parameters and the size of the arena.
type graph struct {
	weights, grads ops.Mem
	arena          ops.Block
	training       bool

	operations []ops.Op
	params     []Param
	paramWords int
	arenaWords int
}

func (g *graph) add(op ops.Op) { g.operations = append(g.operations, op) }

func (g *graph) alloc(words int) ops.Mem {
	g.arenaWords += align(words)
	return ops.Mem{Block: g.arena, Off: g.arenaWords - align(words), Len: words}
}

// param declares the next parameter. A network declares the same ones, in the same order, whatever the
// shape; the part that reading needs comes first.
func (g *graph) param(p Param) ops.Param {
	p.Off = g.paramWords
	g.params, g.paramWords = append(g.params, p), p.Off+align(p.Size())
	return ops.Param{Data: g.weights.Slice(p.Off, p.Size()), Grad: g.grads.Slice(p.Off, p.Size())}
}

// like returns a new tensor with the shape of t. If it adds to a residual, it shares that one's gradient,
// so nothing may read the residual afterwards.
func (g *graph) like(t ops.Tensor, residual *ops.Tensor) ops.Tensor {
	t.Data, t.Grad = g.alloc(t.Words()), ops.Mem{}
	if residual != nil {
		t.Grad = residual.Grad
	} else if g.training {
		t.Grad = g.alloc(t.Words())
	}
	return t
}

// layer describes a convolution. Windows that are left out are one cell wide.
type layer struct {
	channels     int
	across, down ops.Window
	relu         bool
	residual     *ops.Tensor
	adam         bool // it meets pixels or tokens, which Muon does not suit
}

// same is a window that keeps every position, or one in stride.
func same(kernel, stride int) ops.Window {
	return ops.Window{Kernel: kernel, Stride: stride, Pad: kernel / 2}
}

func (g *graph) conv(name string, x ops.Tensor, l layer) ops.Tensor {
	for _, w := range []*ops.Window{&l.across, &l.down} {
		if w.Kernel == 0 {
			*w = same(1, 1)
		}
	}
	size := func(n int, w ops.Window) int { return (n+2*w.Pad-w.Kernel)/w.Stride + 1 }
	y := x
	y.W, y.H, y.C, y.Shrink = size(x.W, l.across), size(x.H, l.down), l.channels, x.Shrink*l.across.Stride
	op := &ops.Conv{X: x, Y: g.like(y, l.residual), Across: l.across, Down: l.down, ReLU: l.relu}

	// The spread keeps the variance level from layer to layer, and starts a residual branch small.
	variance := 1.0
	if l.relu {
		variance = 2
	} else if l.residual != nil {
		variance, op.Residual = 0.1, l.residual.Data
	}
	inputs := l.across.Kernel * l.down.Kernel * x.C
	op.Weight = g.param(Param{
		Name: name + ".weight", Shape: []int{l.across.Kernel, l.down.Kernel, x.C, y.C},
		spread: math.Sqrt(variance / float64(inputs)), muon: !l.adam,
	})
	op.Bias = g.param(Param{Name: name + ".bias", Shape: []int{y.C}})
	g.add(op)
	return op.Y
}

func (g *graph) norm(name string, x ops.Tensor) ops.Tensor {
	op := &ops.Norm{X: x, Y: g.like(x, nil)}
	op.Gain = g.param(Param{Name: name + ".gain", Shape: []int{x.C}, start: 1})
	op.Bias = g.param(Param{Name: name + ".bias", Shape: []int{x.C}})
	g.add(op)
	return op.Y
}

func (g *graph) positions(x ops.Tensor) ops.Tensor {
	op := &ops.Positions{X: x, Y: g.like(x, nil)}
	g.add(op)
	return op.Y
}

// attend lets x look at memory, and returns the heads' outputs side by side.
func (g *graph) attend(name string, x, memory ops.Tensor, heads int, causal bool) ops.Tensor {
	op := &ops.Attention{Heads: heads, Causal: causal}
	op.Q = g.conv(name+".query", x, layer{channels: x.C})
	op.K = g.conv(name+".key", memory, layer{channels: x.C})
	op.V = g.conv(name+".value", memory, layer{channels: x.C})
	op.Y = g.like(x, nil)
	g.add(op)
	return op.Y
}

// gate adds x to the residual through a gate that starts shut.
func (g *graph) gate(name string, x, residual ops.Tensor) ops.Tensor {
	op := &ops.Gate{X: x, Y: g.like(x, &residual), Residual: residual.Data, Gate: g.param(Param{Name: name, Shape: []int{1}})}
	g.add(op)
	return op.Y
}

// reshape returns t with each column cut into h cells.
func reshape(t ops.Tensor, h int) ops.Tensor {
	t.H, t.C = h, t.H*t.C/h
	return t
}
