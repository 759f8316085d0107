package model

import (
	"errors"
	"fmt"
	"log/slog"
	"math/bits"
	"slices"

	"github.com/akhar-ocr/akhar/internal/picture"
	"github.com/akhar-ocr/akhar/trainer/ops"
)

// passPixels bounds the width of a pass's lines together, per line that the device wants,
// so that very wide lines go fewer at a time.
const passPixels = 1024

// Line is a prepared image, with its label's tokens if it is to be learnt.
type Line struct {
	Image  picture.Gray
	Tokens []int32
}

// plan is the network compiled for one shape.
type plan struct {
	program ops.Program
	inputs  inputs
	logits  ops.Tensor
}

// Runner is a model on a device. One goroutine uses it at a time.
type Runner struct {
	Model  *Model
	device ops.Device

	weights, grads ops.Mem // a Learner adds the gradients
	goal           objective
	arena          ops.Mem // activations; every plan uses it from the start
	plans          map[shape]*plan
	passLines      int
	staging        []int32
	logits         []float32
}

// NewRunner copies a model to a device. The runner must be closed before the device.
func NewRunner(m *Model, device ops.Device) (*Runner, error) {
	r := &Runner{Model: m, device: device, passLines: device.PassLines(), plans: map[shape]*plan{}}
	var err error
	if r.weights, err = r.alloc(len(m.Weights)); err != nil {
		return nil, err
	}
	return r, device.Write(r.weights, ops.Bytes(m.Weights))
}

func (r *Runner) alloc(words int) (ops.Mem, error) {
	block, err := r.device.Alloc(words)
	return ops.Mem{Block: block, Len: words}, err
}

// Close frees the runner's memory on the device.
func (r *Runner) Close() {
	r.dropArena()
	r.weights.Block.Free()
}

func (r *Runner) dropArena() {
	for _, p := range r.plans {
		p.program.Free()
	}
	clear(r.plans)
	if r.arena.Block != nil {
		r.arena.Block.Free()
	}
	r.arena = ops.Mem{}
}

// roundUp returns the next of few sizes: multiples of step, and only four to each doubling.
func roundUp(n, step int) int {
	step = max(step, 1<<bits.Len(uint(n))>>3)
	return (n + step - 1) / step * step
}

// nextPass returns the first of the lines that fit one pass, and the pass's shape.
func (r *Runner) nextPass(lines []Line, training bool) ([]Line, shape) {
	var s shape
	for _, line := range lines[:min(len(lines), r.passLines)] {
		width := max(s.width, roundUp(line.Image.W, 64))
		if s.lines > 0 && (s.lines+1)*width > passPixels*r.passLines {
			break
		}
		s.lines, s.width = s.lines+1, width
		if training {
			s.tokens = max(s.tokens, roundUp(len(line.Tokens)+1, 16))
		}
	}
	pass := lines[:s.lines]
	s.lines = roundUp(s.lines, 1)
	return pass, s
}

func (r *Runner) planFor(s shape) (*plan, error) {
	if p := r.plans[s]; p != nil {
		return p, nil
	}
	measured := &graph{training: s.tokens > 0}
	if r.Model.build(measured, s, r.goal); measured.arenaWords > r.arena.Len {
		r.dropArena()
		arena, err := r.alloc(measured.arenaWords)
		if err != nil {
			return nil, err
		}
		r.arena = arena
	}
	g, p := &graph{weights: r.weights, grads: r.grads, arena: r.arena.Block, training: measured.training}, &plan{}
	p.inputs, p.logits = r.Model.build(g, s, r.goal)
	var err error
	if p.program, err = r.device.Compile(g.operations, g.training); err != nil {
		return nil, err
	}
	r.plans[s] = p
	return p, nil
}

// runNext takes the first of the lines through the network, as many as fit the device's memory.
func (r *Runner) runNext(lines []Line, training bool) ([]Line, *plan, error) {
	for most := r.passLines; ; {
		pass, s := r.nextPass(lines, training)
		p, err := r.planFor(s)
		switch {
		case err == nil:
			if r.passLines < most {
				slog.Warn("out of memory, so larger batches take several passes", "device", r.device.Name(), "batch_that_fits", r.passLines)
			}
			return pass, p, r.run(p, pass, s)
		case !errors.Is(err, ops.ErrOutOfMemory):
			return nil, nil, err
		case len(pass) == 1:
			return nil, nil, fmt.Errorf("not even a batch of 1 fits, with a line %d pixels wide: %w", pass[0].Image.W, err)
		}
		r.dropArena()
		r.passLines = len(pass) / 2
	}
}

func (r *Runner) run(p *plan, lines []Line, s shape) error {
	in := &p.inputs
	r.staging = slices.Grow(r.staging[:0], in.all.Len)[:in.all.Len]
	at := func(m ops.Mem) []int32 { return r.staging[m.Off-in.all.Off:] }
	clear(r.staging[:in.pixels.Off-in.all.Off])
	for i, line := range lines {
		at(in.widths)[i] = int32(line.Image.W)
		if s.tokens > 0 {
			at(in.labels.Lengths)[i] = int32(copy(at(in.labels.Tokens)[i*s.tokens:], line.Tokens) + 1)
		}
		pixels := ops.Bytes(at(in.pixels))[i*line.Image.H*s.width:]
		for y := range line.Image.H {
			copy(pixels[y*s.width:], line.Image.Row(y))
		}
	}
	if err := r.device.Write(in.all, ops.Bytes(r.staging)); err != nil {
		return err
	}
	return p.program.Run()
}

// Logits calls visit with each line's index and CTC logits, frame after frame. They are valid during the call.
func (r *Runner) Logits(lines []Line, visit func(i int, logits []float32)) error {
	for done := 0; done < len(lines); {
		pass, p, err := r.runNext(lines[done:], false)
		if err != nil {
			return err
		}
		t := &p.logits
		r.logits = slices.Grow(r.logits[:0], t.Words())[:t.Words()]
		if err := r.device.Read(ops.Bytes(r.logits), t.Data); err != nil {
			return err
		}
		for i, line := range pass {
			visit(done+i, r.logits[i*t.W*t.H*t.C:][:(line.Image.W+t.Shrink-1)/t.Shrink*t.H*t.C])
		}
		done += len(pass)
	}
	return nil
}
