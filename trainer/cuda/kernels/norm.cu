// Layer normalisation, with one warp for each cell.
#include "common.cuh"

struct Moments {
  float mean, scale;
};

HELPER Moments moments(const Norm &op, const float *x) {
  float sum = 0, squares = 0;
  for (int c = lane(); c < op.x.c; c += WARP) sum += x[c];
  const float mean = warp_sum(sum) / op.x.c;
  for (int c = lane(); c < op.x.c; c += WARP) squares += (x[c] - mean) * (x[c] - mean);
  return {mean, 1 / sqrtf(warp_sum(squares) / op.x.c + op.epsilon)};
}

KERNEL norm_forward(const Norm *args) {
  const Norm op = *args;
  if (!used(op.x, warp_index())) return;
  const long at = warp_index() * (long)op.x.c;
  const Moments m = moments(op, op.x.data + at);
  for (int c = lane(); c < op.x.c; c += WARP)
    op.y.data[at + c] = (op.x.data[at + c] - m.mean) * m.scale * op.gain.data[c] + op.bias.data[c];
}

// Each warp takes several cells, and leaves its part of the parameters' gradients for add_rows.
KERNEL norm_backward(const Norm *args) {
  const Norm op = *args;
  const int channels = op.x.c;
  float *gain_part = op.parts + warp_index() * 2 * channels, *bias_part = gain_part + channels;
  for (int c = lane(); c < channels; c += WARP) gain_part[c] = bias_part[c] = 0;
  for (int cell = warp_index(); cell < cells(op.x); cell += thread_count() / WARP) {
    if (!used(op.x, cell)) continue;
    const long at = cell * (long)channels;
    const float *x = op.x.data + at, *dy = op.y.grad + at;
    const Moments m = moments(op, x);
    float mean = 0, along = 0;
    for (int c = lane(); c < channels; c += WARP) {
      const float standard = (x[c] - m.mean) * m.scale;
      gain_part[c] += dy[c] * standard;
      bias_part[c] += dy[c];
      mean += dy[c] * op.gain.data[c];
      along += dy[c] * op.gain.data[c] * standard;
    }
    mean = warp_sum(mean) / channels;
    along = warp_sum(along) / channels;
    for (int c = lane(); c < channels; c += WARP)
      add_grad(op.x, at + c, m.scale * (dy[c] * op.gain.data[c] - mean - along * (x[c] - m.mean) * m.scale));
  }
}
