model:
  height: 16
  stem: [{channels: 4, stride: [2, 2]}, {channels: 8, stride: [2, 2]}]
  width: 8
  blocks: 1
  frames: 2
  order: drawn
  decoder: {layers: 1, width: 8, heads: 2, hidden: 8}
training: {batch: 4, ctc_weight: 0.8, learning_rate: 0.005, adam_ratio: 0.6, weight_decay: 0.05, clip: 1, warmup_steps: 1, decay_share: 0.5}
