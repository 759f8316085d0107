//go:build cuda

package cuda

// #include "args.h"
import "C"

import "github.com/akhar-ocr/akhar/trainer/ops"

// partThreads is the threads of the blocks that share a long sum.
const partThreads = C.PARTS * C.THREADS

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

func tensor(t ops.Tensor) C.Tensor {
	return C.Tensor{
		data: at(t.Data), grad: at(t.Grad), lengths: at(t.Lengths),
		n: C.int(t.N), w: C.int(t.W), h: C.int(t.H), c: C.int(t.C), shrink: C.int(t.Shrink), fresh: flag(t.Fresh),
	}
}

func cells(t ops.Tensor) int { return t.N * t.W * t.H }

func param(p ops.Param) C.Param { return C.Param{data: at(p.Data), grad: at(p.Grad)} }

func window(w ops.Window) C.Window {
	return C.Window{kernel: C.int(w.Kernel), stride: C.int(w.Stride), pad: C.int(w.Pad)}
}

func labels(l ops.Labels) C.Labels {
	return C.Labels{tokens: at(l.Tokens), lengths: at(l.Lengths), width: C.int(l.Width)}
}

func (b *builder) conv(op *ops.Conv) (forward, backward []step) {
	// Tensor cores want rows that are multiples of 16 bytes.
	inputs := op.Across.Kernel * op.Down.Kernel * op.X.C
	rows, depth, width := cells(op.Y), roundUp(inputs+1, 8), roundUp(op.Y.C, 8)
	newMatrix := func(alloc func(int) address, rows, columns int, half bool) matrix {
		return matrix{at: alloc(rows * columns * (4 >> flag(half))), rows: rows, columns: columns, half: half}
	}
	half := b.device.half
	patches, weights := newMatrix(b.kept, rows, depth, half), newMatrix(b.kept, depth, width, half)
	product := newMatrix(b.temporary, rows, width, half)
	var patchGrads, weightGrads matrix
	if b.backward {
		patchGrads, weightGrads = newMatrix(b.temporary, rows, depth, half), newMatrix(b.temporary, depth, width, false)
	}
	args := place(b, C.Conv{
		x: tensor(op.X), y: tensor(op.Y), across: window(op.Across), down: window(op.Down),
		weight: param(op.Weight), bias: param(op.Bias), residual: at(op.Residual),
		patches: patches.at, matrix: weights.at, product: product.at, patch_grads: patchGrads.at, matrix_grad: weightGrads.at,
		inputs: C.int(inputs), depth: C.int(depth), width: C.int(width), relu: flag(op.ReLU), half: flag(half),
	})
	over := func(kernel string, rows, columns int) step {
		return b.launch(kernel, args, rows*ceilDiv(columns, C.PACK), 1)
	}
	forward = []step{
		over("conv_weights", depth, width), over("conv_unfold", rows, depth),
		b.multiply(product, patches, weights, 1), over("conv_finish", rows, op.Y.C),
	}
	backward = []step{
		over("conv_output_grad", rows, width),
		b.multiply(weightGrads, patches.transposed(), product, 1), over("conv_weight_grad", inputs+1, op.Y.C),
	}
	if op.X.Grad.Len > 0 {
		backward = append(backward, b.multiply(patchGrads, product, weights.transposed(), 1), over("conv_fold", cells(op.X), op.X.C))
	}
	return forward, backward
}

func (b *builder) depthwise(op *ops.Depthwise) (forward, backward []step) {
	weights, row := op.Weight.Data.Len, op.Weight.Data.Len+op.X.C
	parts := b.temporary(4 * C.PARTS * row)
	args := place(b, C.Channels{
		x: tensor(op.X), y: tensor(op.Y), weight: param(op.Weight), bias: param(op.Bias), parts: parts, across: C.int(op.Across), down: C.int(op.Down),
	})
	return []step{b.launch("depthwise_forward", args, op.Y.Words(), 1)}, []step{
		b.launch("depthwise_backward", args, op.X.Words(), 1), b.launch("depthwise_weight_grad", args, row, C.PARTS),
		b.addRows(op.Weight.Grad, parts, C.PARTS, row), b.addRows(op.Bias.Grad, parts+address(4*weights), C.PARTS, row),
	}
}

func (b *builder) mean(op *ops.Mean) (forward, backward []step) {
	args := place(b, C.Channels{x: tensor(op.X), y: tensor(op.Y)})
	return []step{b.launch("mean_forward", args, op.Y.Words(), 1)}, []step{b.launch("mean_backward", args, op.X.Words(), 1)}
}

func (b *builder) modulate(op *ops.Modulate) (forward, backward []step) {
	args := place(b, C.Channels{x: tensor(op.X), by: tensor(op.By), y: tensor(op.Y), swish: flag(op.Swish)})
	return []step{b.launch("modulate_forward", args, op.Y.Words(), 1)}, []step{b.launch("modulate_backward", args, op.By.Words(), 1)}
}

func (b *builder) enlarge(op *ops.Enlarge) (forward, backward []step) {
	args := place(b, C.Pointwise{x: tensor(op.X), y: tensor(op.Y), residual: at(op.Residual)})
	return []step{b.launch("enlarge_forward", args, op.Y.Words(), 1)}, []step{b.launch("enlarge_backward", args, op.X.Words(), 1)}
}

func (b *builder) bands(op *ops.Bands) []step {
	parts := b.temporary(4 * C.PARTS)
	args := place(b, C.Bands{
		logits: tensor(op.Logits), targets: at(op.Targets), parts: parts,
		steepness: ops.BandSteepness, binary_weight: ops.BandBinaryWeight, threshold_weight: ops.BandThresholdWeight,
	})
	return []step{b.launch("bands_loss", args, partThreads, 1), b.addRows(op.Total, parts, C.PARTS, 1)}
}

func (b *builder) move(op *ops.Move) []step {
	args := place(b, C.Move{from: at(op.From), to: at(op.To), pairs: at(op.Pairs), c: C.int(op.C)})
	return []step{b.launch("move_rows", args, min(op.Pairs.Len/2*op.C, partThreads), 1)}
}

func (b *builder) norm(op *ops.Norm) (forward, backward []step) {
	// Each warp of the backward pass takes about four cells.
	threads, c := roundUp(min(cells(op.X)*C.WARP/4+1, 8*partThreads), C.THREADS), op.X.C
	warps := threads / C.WARP
	parts := b.temporary(4 * warps * 2 * c)
	args := place(b, C.Norm{x: tensor(op.X), y: tensor(op.Y), gain: param(op.Gain), bias: param(op.Bias), parts: parts, epsilon: ops.NormEpsilon})
	return []step{b.launch("norm_forward", args, cells(op.X)*C.WARP, 1)}, []step{
		b.launch("norm_backward", args, threads, 1),
		b.addRows(op.Gain.Grad, parts, warps, 2*c), b.addRows(op.Bias.Grad, parts+address(4*c), warps, 2*c),
	}
}

func (b *builder) pixels(op *ops.Pixels) []step {
	args := place(b, C.Pointwise{y: tensor(op.Y), pixels: at(op.Source), constant: ops.PixelScale})
	return []step{b.launch("pixels_forward", args, op.Y.Words(), 1)}
}

func (b *builder) positions(op *ops.Positions) (forward, backward []step) {
	args := place(b, C.Pointwise{x: tensor(op.X), y: tensor(op.Y), constant: ops.PositionBase})
	return []step{b.launch("positions_forward", args, op.Y.Words(), 1)}, []step{b.launch("positions_backward", args, op.Y.Words(), 1)}
}

func (b *builder) gate(op *ops.Gate) (forward, backward []step) {
	parts := b.temporary(4 * C.PARTS)
	args := place(b, C.Pointwise{x: tensor(op.X), y: tensor(op.Y), param: param(op.Gate), residual: at(op.Residual), parts: parts})
	return []step{b.launch("gate_forward", args, op.Y.Words(), 1)},
		[]step{b.launch("gate_backward", args, partThreads, 1), b.addRows(op.Gate.Grad, parts, C.PARTS, 1)}
}

func (b *builder) embed(op *ops.Embed) (forward, backward []step) {
	args := place(b, C.Pointwise{y: tensor(op.Y), param: param(op.Table), labels: labels(op.Labels)})
	return []step{b.launch("embed_forward", args, op.Y.Words(), 1)}, []step{b.launch("embed_backward", args, op.Y.C, op.Table.Data.Len/op.Y.C)}
}

func (b *builder) attention(op *ops.Attention) (forward, backward []step) {
	bytes := 4 * cells(op.Q) * op.Heads * op.K.W
	args := place(b, C.Attention{
		q: tensor(op.Q), k: tensor(op.K), v: tensor(op.V), y: tensor(op.Y),
		weights: b.kept(bytes), score_grads: b.temporary(bytes), heads: C.int(op.Heads), causal: flag(op.Causal), reach: C.int(op.Reach),
	})
	over := func(kernel string, t ops.Tensor) step { return b.launch(kernel, args, cells(t)*C.WARP, op.Heads) }
	return []step{over("attention_forward", op.Q)}, []step{over("attention_backward_queries", op.Q), over("attention_backward_keys", op.K)}
}

func (b *builder) loss(op *ops.Loss, ctc bool) []step {
	frames, lines := cells(op.Logits), op.Logits.N
	loss := C.Loss{
		logits: tensor(op.Logits), labels: labels(op.Labels), weight: C.float(op.Weight),
		log_sums: b.temporary(4 * frames), losses: b.temporary(4 * lines),
	}
	if ctc {
		loss.paths = b.temporary(4 * 2 * frames * 2 * op.Labels.Width)
	}
	args := place(b, loss)
	steps := []step{b.launch("loss_softmax", args, frames*C.WARP, 1)}
	if ctc {
		steps = append(steps, b.launch("ctc_paths", args, lines*C.THREADS, 2), b.launch("ctc_targets", args, frames, 1))
	} else {
		steps = append(steps, b.launch("cross_entropy", args, lines*C.WARP, 1))
	}
	return append(steps, b.addRows(op.Total, loss.losses, lines, 1))
}
