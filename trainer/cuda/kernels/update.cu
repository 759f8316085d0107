// The optimiser. Kernels that work on parameters have PARTS blocks for slot blockIdx.y.
// Muon's matrix products come between them, from cuBLAS.
#include "common.cuh"

HELPER float sum_parts(const float *parts) {
  float sum = 0;
  for (int i = 0; i < PARTS; i++) sum += parts[i];
  return sum;
}

KERNEL update_measure(const Update *args) {
  const Update op = *args;
  float squares = 0;
  for (long i = thread_index(); i < op.size; i += thread_count()) squares += op.grads[i] * op.grads[i];
  store_block_sum(op.parts + blockIdx.x, squares);
}

KERNEL update_decide(const Update *args) {
  const Update op = *args;
  if (thread_index() > 0) return;
  const float scale = 1 / fmaxf(op.losses[LOSS_TOKENS], 1), norm = scale * sqrtf(sum_parts(op.parts));
  const bool finite = fabsf(norm + op.losses[STAT_CTC] + op.losses[STAT_ATTENTION]) < INFINITY;
  *op.scale = finite ? scale * fminf(1, op.clip / (norm + 1e-6f)) : 0;
  op.stats[STAT_CTC] += scale * op.losses[STAT_CTC];
  op.stats[STAT_ATTENTION] += scale * op.losses[STAT_ATTENTION];
  op.stats[STAT_NORM] += norm;
  op.stats[STAT_SKIPPED] += !finite;
  op.losses[STAT_CTC] = op.losses[STAT_ATTENTION] = op.losses[LOSS_TOKENS] = 0;
}

// Turns each gradient into a direction, in place: AdamW's whole, and Muon's as far as its Nesterov momentum.
KERNEL update_directions(const Update *args) {
  const Update op = *args;
  const Slot slot = op.slots[blockIdx.y];
  const float scale = *op.scale;
  float squares = 0;
  for (long i = slot.offset + thread_index(); i < slot.offset + slot.size && scale != 0; i += thread_count()) {
    const float g = scale * op.grads[i];
    float direction;
    if (slot.gram) {
      direction = g + op.muon_momentum * (op.momentum[i] = op.muon_momentum * op.momentum[i] + g);
    } else {
      const float first = op.momentum[i] += (1 - op.beta1) * (g - op.momentum[i]);
      const float second = op.variance[i] += (1 - op.beta2) * (g * g - op.variance[i]);
      direction = first / op.step[CORRECTION1] / (sqrtf(second / op.step[CORRECTION2]) + op.adam_epsilon);
    }
    op.grads[i] = direction;
    squares += direction * direction;
  }
  store_block_sum(op.parts + blockIdx.y * PARTS + blockIdx.x, squares);
}

KERNEL muon_normalise(const Update *args) {
  const Update op = *args;
  const Slot slot = op.slots[blockIdx.y];
  if (!slot.gram || thread_index() >= slot.size) return;
  const float scale = 1 / (sqrtf(sum_parts(op.parts + blockIdx.y * PARTS)) + op.muon_epsilon);
  for (long i = thread_index(); i < slot.size; i += thread_count()) slot.direction[0][i] = scale * op.grads[slot.offset + i];
}

// Turns the factor from G*G into a + b*G + c*G*G.
KERNEL muon_polynomial(const Update *args) {
  const Update op = *args;
  const Slot slot = op.slots[blockIdx.y];
  if (!slot.gram) return;
  for (int i = thread_index(); i < slot.side * slot.side; i += thread_count())
    slot.factor[i] = (i % (slot.side + 1) == 0 ? op.muon_a : 0) + op.muon_b * slot.gram[i] + op.muon_c * slot.factor[i];
}

KERNEL update_apply(const Update *args) {
  const Update op = *args;
  const Slot *slot = op.slots + blockIdx.y;
  const bool muon = slot->gram, skip = *op.scale == 0;
  const float rate = op.step[muon ? MUON_RATE : ADAM_RATE], keep = slot->decay ? 1 - rate * op.decay : 1;
  float *weights = op.weights + slot->offset, *grads = op.grads + slot->offset;
  const float *direction = muon ? slot->direction[op.result] : grads;
  for (long i = thread_index(); i < slot->size; i += thread_count()) {
    if (!skip) weights[i] = keep * weights[i] - rate * slot->gain * direction[i];
    grads[i] = 0;
  }
}
