// Operations that treat each channel by itself. Neighbouring threads take neighbouring channels.
#include "common.cuh"

enum { TAPS = 9 };

// Returns the input that an output cell reads through a tap, which is 0 outside the line.
HELPER float tapped(const Channels &op, const Place &out, int tap, int c) {
  const int x = out.x * op.across + tap / 3 - 1, y = out.y * op.down + tap % 3 - 1;
  return x < 0 || x >= length(op.x, out.line) || y < 0 || y >= op.x.h ? 0 : op.x.data[offset(op.x, out.line, x, y) + c];
}

KERNEL depthwise_forward(const Channels *args) {
  const Channels op = *args;
  const long at = thread_index();
  if (!used(op.y, at / op.y.c)) return;
  const int c = at % op.y.c;
  float sum = op.bias.data[c];
  for (int tap = 0; tap < TAPS; tap++) sum += op.weight.data[tap * op.y.c + c] * tapped(op, place(op.y, at / op.y.c), tap, c);
  op.y.data[at] = sum;
}

KERNEL depthwise_backward(const Channels *args) {
  const Channels op = *args;
  const long at = thread_index();
  if (!used(op.x, at / op.x.c)) return;
  const Place in = place(op.x, at / op.x.c);
  const int c = at % op.x.c;
  float sum = 0;
  for (int tap = 0; tap < TAPS; tap++) {
    const int x = in.x + 1 - tap / 3, y = in.y + 1 - tap % 3;
    if (x < 0 || x % op.across || x / op.across >= length(op.y, in.line) || y < 0 || y % op.down || y / op.down >= op.y.h) continue;
    sum += op.weight.data[tap * op.x.c + c] * op.y.grad[offset(op.y, in.line, x / op.across, y / op.down) + c];
  }
  add_grad(op.x, at, sum);
}

// Row blockIdx.y of the blocks sums every PARTS-th cell, for add_rows. The tap after the last is the bias.
KERNEL depthwise_weight_grad(const Channels *args) {
  const Channels op = *args;
  const int tap = thread_index() / op.y.c, c = thread_index() % op.y.c;
  if (tap > TAPS) return;
  float sum = 0;
  for (int cell = blockIdx.y; cell < cells(op.y); cell += PARTS)
    if (used(op.y, cell)) sum += op.y.grad[cell * (long)op.y.c + c] * (tap == TAPS ? 1 : tapped(op, place(op.y, cell), tap, c));
  op.parts[(blockIdx.y * (TAPS + 1) + tap) * op.y.c + c] = sum;
}

KERNEL mean_forward(const Channels *args) {
  const Channels op = *args;
  const int line = thread_index() / op.y.c, c = thread_index() % op.y.c;
  if (!used(op.y, line)) return;
  const int count = length(op.x, line) * op.x.h;
  float sum = 0;
  for (long cell = 0; cell < count; cell++) sum += op.x.data[offset(op.x, line, 0, 0) + cell * op.x.c + c];
  op.y.data[thread_index()] = sum / count;
}

KERNEL mean_backward(const Channels *args) {
  const Channels op = *args;
  const long at = thread_index();
  if (!used(op.x, at / op.x.c)) return;
  const int line = place(op.x, at / op.x.c).line;
  add_grad(op.x, at, op.y.grad[line * op.x.c + at % op.x.c] / (length(op.x, line) * op.x.h));
}

KERNEL modulate_forward(const Channels *args) {
  const Channels op = *args;
  const long at = thread_index();
  if (!used(op.y, at / op.y.c)) return;
  const float by = op.by.data[op.swish ? at : place(op.y, at / op.y.c).line * op.y.c + at % op.y.c];
  op.y.data[at] = op.x.data[at] * logistic(by) * (op.swish ? by : 1);
}

// One thread for each value of by, which goes through all the values of x that it scales.
KERNEL modulate_backward(const Channels *args) {
  const Channels op = *args;
  const long own = thread_index(), cell = own / op.by.c;
  if (!used(op.by, cell)) return;
  const float sigmoid = logistic(op.by.data[own]), factor = op.swish ? sigmoid * op.by.data[own] : sigmoid;
  long at = op.swish ? own : offset(op.x, cell, 0, 0) + own % op.x.c;
  float sum = 0;
  for (int left = op.swish ? 1 : length(op.x, cell) * op.x.h; left > 0; left--, at += op.x.c) {
    sum += op.y.grad[at] * op.x.data[at];
    add_grad(op.x, at, op.y.grad[at] * factor);
  }
  add_grad(op.by, own, sum * (factor * (1 - sigmoid) + (op.swish ? sigmoid : 0)));
}
