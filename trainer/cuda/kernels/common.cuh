// What the kernels share. None of them uses atomics, so a run gives the same bits every time.
#pragma once
#include "../args.h"

#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
#define HELPER static __device__ __forceinline__

HELPER long thread_index() { return blockIdx.x * (long)THREADS + threadIdx.x; }
HELPER long thread_count() { return gridDim.x * (long)THREADS; }
HELPER int warp_index() { return thread_index() / WARP; }
HELPER int lane() { return threadIdx.x % WARP; }

// All lanes must call these, and all get the result.
HELPER float warp_sum(float v) {
  for (int distance = WARP / 2; distance > 0; distance /= 2) v += __shfl_xor_sync(~0u, v, distance);
  return v;
}

HELPER float warp_max(float v) {
  for (int distance = WARP / 2; distance > 0; distance /= 2) v = fmaxf(v, __shfl_xor_sync(~0u, v, distance));
  return v;
}

// Stores the sum over the block's threads. All of them must call it, once.
HELPER void store_block_sum(float *to, float v) {
  __shared__ float sums[THREADS / WARP];
  v = warp_sum(v);
  if (lane() == 0) sums[threadIdx.x / WARP] = v;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int warp = 1; warp < THREADS / WARP; warp++) v += sums[warp];
  *to = v;
}

HELPER int length(const Tensor &t, int line) { return (t.lengths[line] + t.shrink - 1) / t.shrink; }
HELPER int cells(const Tensor &t) { return t.n * t.w * t.h; }

struct Place {
  int line, x, y;
};

HELPER Place place(const Tensor &t, int cell) { return {cell / t.h / t.w, cell / t.h % t.w, cell % t.h}; }

HELPER long offset(const Tensor &t, int line, int x, int y) { return ((line * t.w + x) * (long)t.h + y) * t.c; }

HELPER float logistic(float v) { return 1 / (1 + expf(-v)); }

// Reports whether a cell exists, and is not padding.
HELPER bool used(const Tensor &t, long cell) {
  if (cell >= cells(t)) return false;
  const Place p = place(t, cell);
  return p.x < length(t, p.line);
}

HELPER void add_grad(const Tensor &t, long at, float v) { t.grad[at] = t.fresh ? v : t.grad[at] + v; }

// One warp for each column.
KERNEL add_rows(const Sum *args) {
  const Sum op = *args;
  const int column = warp_index();
  if (column >= op.columns) return;
  float sum = 0;
  for (int row = lane(); row < op.rows; row += WARP) sum += op.parts[row * (long)op.stride + column];
  sum = warp_sum(sum);
  if (lane() == 0) op.total[column] += sum;
}
