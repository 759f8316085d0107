# Telugu OCR's architecture: 82 million parameters with a full alphabet of aksharas, trained in four stages.
# It needs a GPU. docs/training.md explains every key.
model:
  height: 64
  stem:
    - {channels: 32, stride: [2, 2]}
    - {channels: 64, stride: [2, 2]}
    - {channels: 128, stride: [2, 2]}
    - {channels: 256, stride: [2, 1]}
    - {channels: 320, stride: [2, 1]}
    - {channels: 384, stride: [2, 1]}
  width: 384
  blocks: 0
  attention: {global: 10, heads: 8, hidden: 1536}
  frames: 1
  order: drawn
  tokens: aksharas
  decoder: {layers: 16, width: 512, heads: 8, hidden: 1368, swiglu: true, cross_every: 2}

training:
  batch: 64
  ctc_weight: 0.3
  learning_rate: 0.001
  adam_ratio: 1
  weight_decay: 0.05
  clip: 1
  warmup_steps: 100
  decay_share: 0.6
  stages:
    - {train: encoder, share: 0.4}
    - {train: language, share: 0.15}
    - {train: bridge, share: 0.1}
    - {train: all, share: 0.35}
