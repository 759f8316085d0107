//go:build cuda

package cuda

// #include "args.h"
import "C"

import (
	"math"
	"slices"

	"github.com/akhar-ocr/akhar/trainer/ops"
)

// stack is Muon's matrices of one shape, end to end, so that one call multiplies them all.
type stack struct {
	direction    [2]matrix
	gram, factor matrix
	count, taken int
}

func (b *builder) update(op *ops.Update) []step {
	stacks, slots := b.stackSlots(op.Slots)
	args := place(b, C.Update{
		weights: at(op.Weights), grads: at(op.Grads), momentum: at(op.Momentum), variance: at(op.Variance),
		losses: at(op.Losses), step: at(op.Step), stats: at(op.Stats), slots: place(b, slots...),
		parts: b.temporary(4 * len(slots) * C.PARTS), scale: b.temporary(4),
		size: C.int(op.Grads.Len), result: ops.MuonSteps % 2, clip: C.float(op.Clip), decay: C.float(op.WeightDecay),
		muon_momentum: ops.MuonMomentum, muon_a: ops.MuonA, muon_b: ops.MuonB, muon_c: ops.MuonC, muon_epsilon: ops.MuonEpsilon,
		beta1: ops.AdamBeta1, beta2: ops.AdamBeta2, adam_epsilon: ops.AdamEpsilon,
	})
	eachSlot := func(kernel string) step { return b.launch(kernel, args, partThreads, len(slots)) }
	steps := []step{
		b.launch("update_measure", args, partThreads, 1), b.launch("update_decide", args, 1, 1),
		eachSlot("update_directions"), eachSlot("muon_normalise"),
	}
	for i := range ops.MuonSteps {
		var products []step
		for _, s := range stacks {
			x, next := s.direction[i%2], s.direction[(i+1)%2]
			if x.rows > x.columns {
				steps, products = append(steps, b.multiply(s.gram, x.transposed(), x, s.count)), append(products, b.multiply(next, x, s.factor, s.count))
			} else {
				steps, products = append(steps, b.multiply(s.gram, x, x.transposed(), s.count)), append(products, b.multiply(next, s.factor, x, s.count))
			}
			steps = append(steps, b.multiply(s.factor, s.gram, s.gram, s.count))
		}
		steps = append(append(steps, eachSlot("muon_polynomial")), products...)
	}
	return append(steps, eachSlot("update_apply"))
}

// stackSlots finds scratch memory for Muon's matrices, and returns the slots as the kernels see them.
func (b *builder) stackSlots(all []ops.Slot) (stacks []*stack, slots []C.Slot) {
	for _, slot := range all {
		side := min(slot.Rows, slot.Columns)
		out := C.Slot{offset: C.int(slot.Off), size: C.int(slot.Rows * slot.Columns), side: C.int(side), decay: flag(slot.Decay), gain: 1}
		if slot.Muon {
			i := slices.IndexFunc(stacks, func(s *stack) bool { return s.direction[0].rows == slot.Rows && s.direction[0].columns == slot.Columns })
			if i < 0 {
				i, stacks = len(stacks), append(stacks, b.newStack(slot, all))
			}
			s := stacks[i]
			nth := func(m matrix) address { return m.at + address(4*s.taken*m.rows*m.columns) }
			out.direction, out.gram, out.factor = [2]address{nth(s.direction[0]), nth(s.direction[1])}, nth(s.gram), nth(s.factor)
			out.gain = C.float(ops.MuonGain * math.Sqrt(float64(max(slot.Rows, slot.Columns))))
			s.taken++
		}
		slots = append(slots, out)
	}
	return stacks, slots
}

func (b *builder) newStack(like ops.Slot, all []ops.Slot) *stack {
	s, side := &stack{}, min(like.Rows, like.Columns)
	for _, slot := range all {
		if slot.Muon && slot.Rows == like.Rows && slot.Columns == like.Columns {
			s.count++
		}
	}
	alloc := func(rows, columns int) matrix {
		return matrix{at: b.temporary(4 * s.count * rows * columns), rows: rows, columns: columns}
	}
	s.direction = [2]matrix{alloc(like.Rows, like.Columns), alloc(like.Rows, like.Columns)}
	s.gram, s.factor = alloc(side, side), alloc(side, side)
	return s
}
