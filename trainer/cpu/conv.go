package cpu

import (
	"github.com/akhar-ocr/akhar/trainer/cpu/vec"
	"github.com/akhar-ocr/akhar/trainer/ops"
)

func conv(op *ops.Conv, packer *packer) kernel {
	x, y := view(op.X), view(op.Y)
	forward, residual := forwardStencil(op, x, y, packer), floats(op.Residual)
	output := vec.Operands{C: y.data, Bias: floats(op.Bias.Data), ReLU: op.ReLU, Add: residual != nil}
	k := kernel{forward: []job{func(s *share) {
		if residual != nil {
			for _, sp := range s.spansOf(y, forward.across.result) {
				from, to := forward.bounds(sp)
				copy(y.data[from:to], residual[from:to])
			}
		}
		forward.apply(s, output)
	}}}
	if y.grad == nil {
		return k
	}
	k.backward = []job{weightGradient(op, forward), gather(floats(op.Weight.Grad), floats(op.Bias.Grad))}
	if x.grad != nil {
		backward := backwardStencil(op, x, y, packer)
		k.backward = append(k.backward, func(s *share) { backward.apply(s, vec.Operands{C: x.grad, Add: !x.Fresh}) })
	}
	return k
}

// run appends start, start+1 and so on, n in all.
func run(table []int32, start, n int) []int32 {
	for i := range n {
		table = append(table, int32(start+i))
	}
	return table
}

func newStencil(op *ops.Conv, source, result *tensor, from []float32, across, down axis) *stencil {
	t := &stencil{source: source, result: result, from: from, across: across, down: down, winograd: op.Across == winogradWindow}
	if t.winograd {
		t.across = axis{source: stretch, result: stretch}
	}
	return t
}

func forwardStencil(op *ops.Conv, x, y *tensor, packer *packer) *stencil {
	along := func(w ops.Window) axis {
		return axis{source: w.Stride, result: 1, before: w.Pad, after: w.Kernel - 1 - w.Pad}
	}
	window := planeWindow(op.Across)
	t := newStencil(op, x, y, x.data, along(window), along(op.Down))
	var p phase
	for kx := range window.Kernel {
		p.columns = run(p.columns, t.offset(kx-window.Pad, -op.Down.Pad), op.Down.Kernel*x.C)
	}
	p.weights = packer.use(weightKey{op.Weight.Data, -1}, t.winograd, 1, y.C, func() []int32 { return multiples(nil, len(p.columns), y.C) })
	t.phases = []phase{p}
	return t
}

// tap is a place in a kernel, and the output that it links to an input, counted from the input's group.
type tap struct{ kernel, output int }

// tapsOf returns, for each input cell of a stride, the taps that read it.
func tapsOf(w ops.Window) (axis, [][]tap) {
	a, taps := axis{source: 1, result: w.Stride}, make([][]tap, w.Stride)
	for cell := range taps {
		for k := range w.Kernel {
			if distance := cell + w.Pad - k; distance%w.Stride == 0 {
				taps[cell] = append(taps[cell], tap{k, distance / w.Stride})
				a.before, a.after = max(a.before, -distance/w.Stride), max(a.after, distance/w.Stride)
			}
		}
	}
	return a, taps
}

// backwardStencil takes the output's gradient to the input's. It multiplies no zeros, whatever the stride.
func backwardStencil(op *ops.Conv, x, y *tensor, packer *packer) *stencil {
	across, tapsAcross := tapsOf(planeWindow(op.Across))
	down, tapsDown := tapsOf(op.Down)
	t := newStencil(op, y, x, y.grad, across, down)
	for px := range tapsAcross {
		for py := range tapsDown {
			p := phase{x: px, y: py}
			var weightRows []int32
			for _, a := range tapsAcross[px] {
				for _, d := range tapsDown[py] {
					p.columns = run(p.columns, t.offset(a.output, d.output), y.C)
					weightRows = run(weightRows, (a.kernel*op.Down.Kernel+d.kernel)*x.C*y.C, y.C)
				}
			}
			p.weights = packer.use(weightKey{op.Weight.Data, len(t.phases)}, t.winograd, y.C, x.C, func() []int32 { return weightRows })
			t.phases = append(t.phases, p)
		}
	}
	return t
}

// weightGradient returns the job that leaves each share's part of the gradients of the weights and
// the bias in its partial sums. It is the forward product with the roles of its two tables exchanged.
func weightGradient(op *ops.Conv, t *stencil) job {
	y, p := t.result, &t.phases[0]
	weights, weightRows := op.Weight.Grad.Len, multiples(nil, len(p.columns), y.C)
	return func(s *share) {
		spans := s.spansOf(y, t.across.result)
		if s.partial = vec.Resize(s.partial, weights+y.C); len(spans) == 0 {
			clear(s.partial)
		}
		s.b = vec.Resize(s.b, y.column)
		clear(s.b)
		for started := false; len(spans) > 0; started = true {
			spans = t.nextChunk(s, spans)
			for _, sp := range s.chunk.spans {
				from, to := t.bounds(sp)
				if op.ReLU {
					vec.KeepPositive(y.grad[from:to], y.data[from:to])
				}
				for ; from < to; from += y.column {
					vec.Add(s.b, y.grad[from:])
				}
			}
			t.locate(s, p)
			multiply := func(sum, source, grad []float32) {
				s.packed.Pack(grad, s.other, 1, y.C)
				s.product.Run(vec.Operands{A: source, Rows: p.columns, Columns: s.rows, B: &s.packed, C: sum, OutRows: weightRows, Add: started})
			}
			if !t.winograd {
				multiply(s.partial, s.chunk.source, y.grad)
				continue
			}
			size := weights / winogradWindow.Kernel
			s.c = vec.Resize(s.c, planes*(size+vec.Group))
			sums, sources := cut(s.c, 0), cut(s.chunk.source, 0)
			for j, grad := range t.gradientPlanes(s) {
				multiply(sums[j], sources[j], grad)
			}
			if len(spans) == 0 {
				s.combiner.Combine([][]float32{s.partial, s.partial[size:], s.partial[2*size:]}, sums[:], size, weightGradBlend, false, false)
			}
		}
		bias := s.partial[weights:]
		for at := copy(bias, s.b); at < y.column; at += y.C {
			vec.Add(bias, s.b[at:])
		}
	}
}
