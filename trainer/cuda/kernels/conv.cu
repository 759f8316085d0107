// A convolution is a cuBLAS product between these kernels. They fuse everything else into the copies that
// it needs anyway: zero padding, the change of precision, the bias, ReLU, the residual, and their gradients.
// Each thread moves PACK neighbouring values of one row.
#include "common.cuh"

struct alignas(4 * PACK) Pack {
  float v[PACK];
};

struct alignas(2 * PACK) HalfPack {
  unsigned short v[PACK];
};

HELPER unsigned short to_bfloat16(float v) {
  const unsigned bits = __float_as_uint(v);
  return v != v ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;  // to the nearest, ties to even
}

HELPER void store_pack(const Conv &op, void *matrix, long pack, const Pack &p) {
  if (!op.half) {
    ((Pack *)matrix)[pack] = p;
    return;
  }
  HalfPack h;
  for (int i = 0; i < PACK; i++) h.v[i] = to_bfloat16(p.v[i]);
  ((HalfPack *)matrix)[pack] = h;
}

HELPER float load_value(const Conv &op, const void *matrix, long at) {
  return op.half ? __uint_as_float((unsigned)((const unsigned short *)matrix)[at] << 16) : ((const float *)matrix)[at];
}

// This thread's pack of a matrix: its number, its row, and its first column.
struct Spot {
  long pack;
  int row, column;
};

HELPER Spot spot(int columns) {
  const unsigned pack = thread_index(), packs = (columns + PACK - 1) / PACK;
  return {pack, int(pack / packs), int(pack % packs * PACK)};
}

KERNEL conv_weights(const Conv *args) {
  const Conv op = *args;
  const Spot s = spot(op.width);
  if (s.row >= op.depth) return;
  Pack p = {};
  for (int i = 0; i < PACK; i++)
    if (s.row < op.inputs && s.column + i < op.y.c) p.v[i] = op.weight.data[s.row * op.y.c + s.column + i];
  store_pack(op, op.matrix, s.pack, p);
}

// Returns where input k of an output cell lies, or null if it is outside the line.
HELPER const float *patch_source(const Conv &op, const Place &out, int k) {
  const int tap = k / op.x.c;
  const int x = out.x * op.across.stride + tap / op.down.kernel - op.across.pad;
  const int y = out.y * op.down.stride + tap % op.down.kernel - op.down.pad;
  if (k >= op.inputs || x < 0 || x >= length(op.x, out.line) || y < 0 || y >= op.x.h) return nullptr;
  return op.x.data + ((out.line * op.x.w + x) * (long)op.x.h + y) * op.x.c + k % op.x.c;
}

KERNEL conv_unfold(const Conv *args) {
  const Conv op = *args;
  const Spot s = spot(op.depth);
  if (s.row >= cells(op.y)) return;
  const Place out = place(op.y, s.row);
  Pack p = {};
  if (op.x.c % PACK == 0) {
    if (const float *from = patch_source(op, out, s.column)) p = *(const Pack *)from;
  } else {
    for (int i = 0; i < PACK; i++)
      if (const float *from = patch_source(op, out, s.column + i)) p.v[i] = *from;
  }
  for (int i = 0; i < PACK; i++)
    if (s.column + i == op.inputs) p.v[i] = 1;
  store_pack(op, op.patches, s.pack, p);
}

KERNEL conv_finish(const Conv *args) {
  const Conv op = *args;
  const Spot s = spot(op.y.c);
  if (!used(op.y, s.row)) return;
  for (int c = s.column; c < min(s.column + PACK, op.y.c); c++) {
    const long at = s.row * (long)op.y.c + c;
    float v = load_value(op, op.product, s.row * (long)op.width + c) + op.bias.data[c];
    if (op.residual) v += op.residual[at];
    op.y.data[at] = op.relu && v < 0 ? 0 : v;
  }
}

KERNEL conv_output_grad(const Conv *args) {
  const Conv op = *args;
  const Spot s = spot(op.width);
  if (s.row >= cells(op.y)) return;
  Pack p = {};
  if (used(op.y, s.row)) {
    const long at = s.row * (long)op.y.c + s.column;
    for (int i = 0; i < PACK; i++)
      if (s.column + i < op.y.c && !(op.relu && op.y.data[at + i] == 0)) p.v[i] = op.y.grad[at + i];
  }
  store_pack(op, op.product, s.pack, p);
}

// The patches' column of ones has left the bias's gradient in the row after the weights'.
KERNEL conv_weight_grad(const Conv *args) {
  const Conv op = *args;
  const Spot s = spot(op.y.c);
  if (s.row > op.inputs) return;
  float *grad = s.row < op.inputs ? op.weight.grad + s.row * op.y.c : op.bias.grad;
  for (int c = s.column; c < min(s.column + PACK, op.y.c); c++) grad[c] += op.matrix_grad[s.row * op.width + c];
}

// Each input cell gathers from the patches that it is in.
KERNEL conv_fold(const Conv *args) {
  const Conv op = *args;
  const Spot s = spot(op.x.c);
  if (!used(op.x, s.row)) return;
  const Place in = place(op.x, s.row);
  const int across = in.x + op.across.pad, down = in.y + op.down.pad;
  Pack sum = {};
  for (int kx = across % op.across.stride; kx < op.across.kernel && kx <= across; kx += op.across.stride) {
    for (int ky = down % op.down.stride; ky < op.down.kernel && ky <= down; ky += op.down.stride) {
      const int x = (across - kx) / op.across.stride, y = (down - ky) / op.down.stride;
      if (x >= op.y.w || y >= op.y.h) continue;
      const long at = ((in.line * op.y.w + x) * (long)op.y.h + y) * op.depth + (kx * op.down.kernel + ky) * op.x.c + s.column;
      for (int i = 0; i < PACK; i++)
        if (s.column + i < op.x.c) sum.v[i] += load_value(op, op.patch_grads, at + i);
    }
  }
  for (int i = 0; i < PACK; i++)
    if (s.column + i < op.x.c) add_grad(op.x, s.row * (long)op.x.c + s.column + i, sum.v[i]);
}
