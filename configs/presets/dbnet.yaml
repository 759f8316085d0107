# The line detector, which learns from pages. docs/pages.md explains it.
model:
  detector: true
  height: 160 # of a training tile
  stem:
    - {channels: 16, stride: [2, 2]}
    - {channels: 32, stride: [2, 2]}
    - {channels: 48, stride: [2, 2]}
    - {channels: 64, stride: [2, 2]}
    - {channels: 64, stride: [1, 1]}
    - {channels: 96, stride: [2, 2]}
    - {channels: 96, stride: [1, 1]}
  width: 32

training:
  batch: 8
  learning_rate: 0.004
  adam_ratio: 1
  weight_decay: 0.05
  clip: 1
  warmup_steps: 40
  decay_share: 0.7
