# Cham-OCR's architecture, SVTR-LCNet, with ReLU throughout. It is meant for a GPU.
# docs/training.md explains every key.
model:
  height: 48
  stem:
    - {channels: 16, stride: [2, 2]}
    - {channels: 32, stride: [1, 1], separable: true}
    - {channels: 64, stride: [2, 2], separable: true}
    - {channels: 64, stride: [1, 1], separable: true}
    - {channels: 128, stride: [2, 1], separable: true}
    - {channels: 128, stride: [1, 1], separable: true}
    - {channels: 240, stride: [1, 2], separable: true}
    - {channels: 240, stride: [1, 1], separable: true}
    - {channels: 240, stride: [1, 1], separable: true}
    - {channels: 480, stride: [2, 1], separable: true, excite: true}
    - {channels: 480, stride: [1, 1], separable: true, excite: true}
    - {channels: 480, stride: [2, 1], separable: true, excite: true}
    - {channels: 480, stride: [1, 1], separable: true, excite: true}
    - {channels: 480, stride: [1, 1], separable: true, excite: true}
  width: 120
  blocks: 0
  attention: {local: 1, global: 1, reach: 5, heads: 8, hidden: 480}
  frames: 2
  order: drawn
  decoder: {layers: 3, width: 384, heads: 12, hidden: 1536}

training:
  batch: 64
  ctc_weight: 0.8
  learning_rate: 0.002
  adam_ratio: 1
  weight_decay: 0.05
  clip: 1
  warmup_steps: 50
  decay_share: 0.6
