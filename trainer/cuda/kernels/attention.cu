// Attention, with one warp for each query or key of head blockIdx.y. Lines are short, so the weights are kept.
#include "common.cuh"

// A warp's view of its head.
struct Head {
  int line, x, size, queries, keys;
  long q, k;       // where the head's first query and first key are
  long pairs;      // where its weights are
  float scale;
};

HELPER Head head(const Attention &op, const Tensor &own) {
  const Place p = place(own, warp_index());
  const int size = op.q.c / op.heads, channel = blockIdx.y * size;
  return {p.line, p.x, size, length(op.q, p.line), length(op.k, p.line),
          p.line * (long)op.q.w * op.q.c + channel, p.line * (long)op.k.w * op.k.c + channel,
          (p.line * op.heads + blockIdx.y) * (long)op.q.w * op.k.w, 1 / sqrtf(size)};
}

// The columns that a query sees, or that see a key.
struct Range {
  int first, end;
};

HELPER Range seen(const Attention &op, int x, int columns, bool by_queries) {
  Range r = {0, columns};
  if (op.reach > 0) r = {x > op.reach ? x - op.reach : 0, x + op.reach < columns ? x + op.reach + 1 : columns};
  if (op.causal) r = by_queries ? Range{x, r.end} : Range{r.first, x + 1};
  return r;
}

HELPER float dot(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

// Returns the sum over i, from first up to end, of weights[i * weight_step] * values[i * value_step].
HELPER float weighted(const float *weights, int weight_step, const float *values, int value_step, int first, int end) {
  float sum = 0;
  for (long i = first; i < end; i++) sum += weights[i * weight_step] * values[i * value_step];
  return sum;
}

KERNEL attention_forward(const Attention *args) {
  const Attention op = *args;
  if (!used(op.q, warp_index())) return;
  const Head h = head(op, op.q);
  const int stride = op.q.c;
  const Range keys = seen(op, h.x, h.keys, false);
  const long query = h.q + h.x * stride;
  float *weights = op.weights + h.pairs + h.x * (long)op.k.w;
  float top = -INFINITY, sum = 0;
  for (int j = keys.first + lane(); j < keys.end; j += WARP) top = fmaxf(top, weights[j] = h.scale * dot(op.q.data + query, op.k.data + h.k + j * stride, h.size));
  top = warp_max(top);
  for (int j = keys.first + lane(); j < keys.end; j += WARP) sum += weights[j] = expf(weights[j] - top);
  sum = warp_sum(sum);
  for (int j = keys.first + lane(); j < keys.end; j += WARP) weights[j] /= sum;
  __syncwarp();
  for (int c = lane(); c < h.size; c += WARP) op.y.data[query + c] = weighted(weights, 1, op.v.data + h.k + c, stride, keys.first, keys.end);
}

KERNEL attention_backward_queries(const Attention *args) {
  const Attention op = *args;
  if (!used(op.q, warp_index())) return;
  const Head h = head(op, op.q);
  const int stride = op.q.c;
  const Range keys = seen(op, h.x, h.keys, false);
  const long query = h.q + h.x * stride, row = h.pairs + h.x * (long)op.k.w;
  const float *weights = op.weights + row;
  float *grads = op.score_grads + row, mean = 0;
  for (int j = keys.first + lane(); j < keys.end; j += WARP) mean += weights[j] * (grads[j] = dot(op.y.grad + query, op.v.data + h.k + j * stride, h.size));
  mean = warp_sum(mean);
  for (int j = keys.first + lane(); j < keys.end; j += WARP) grads[j] = h.scale * weights[j] * (grads[j] - mean);
  __syncwarp();
  for (int c = lane(); c < h.size; c += WARP) add_grad(op.q, query + c, weighted(grads, 1, op.k.data + h.k + c, stride, keys.first, keys.end));
}

KERNEL attention_backward_keys(const Attention *args) {
  const Attention op = *args;
  if (!used(op.k, warp_index())) return;
  const Head h = head(op, op.k);
  const int stride = op.q.c;
  const Range queries = seen(op, h.x, h.queries, true);
  const long key = h.k + h.x * stride, column = h.pairs + h.x;
  for (int c = lane(); c < h.size; c += WARP) {
    add_grad(op.v, key + c, weighted(op.weights + column, op.k.w, op.y.grad + h.q + c, stride, queries.first, queries.end));
    add_grad(op.k, key + c, weighted(op.score_grads + column, op.k.w, op.q.data + h.q + c, stride, queries.first, queries.end));
  }
}
