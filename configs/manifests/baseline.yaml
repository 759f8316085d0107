# A plain reference corpus of Cham, with five evaluation splits. Training never scores locked_test.
format: 1
name: baseline
script: cham
seed: 1

fonts:
  - NotoSansCham-Light
  - NotoSansCham-Regular
  - NotoSansCham-Medium
  - NotoSansCham-SemiBold
  - NotoSansCham-Bold
  - NotoSansCham-Black
fallback_fonts: [NotoSans-Regular, NotoSans-Bold, NotoSans-Black]

splits:
  - name: train
    lines: 127500
    packages: {clean_short: 31875, clean_medium: 25500, clean_long: 19125, noisy_short: 19125, noisy_long: 19125, hard: 12750}
  - {name: val_clean_short, packages: {clean_short: 4500}}
  - {name: val_clean_long, packages: {clean_long: 4500}}
  - {name: val_noisy_short, packages: {noisy_short: 4500}}
  - {name: val_noisy_long, packages: {noisy_long: 4500}}
  - {name: locked_test, packages: {clean_short: 1125, clean_long: 1125, noisy_short: 1125, noisy_long: 1125}}

packages:
  - id: clean_short
    text: &short {words: [1, 4], punctuation: 0.05, blank: 0.005}
    layout: &layout {letter_spacing: [-0.01, 0.05], word_spacing: [1, 2]}
    effects: &clean
      paper: {level: [225, 255], ink: [0, 40]}

  - id: clean_medium
    text: {<<: *short, words: [5, 8]}
    layout: *layout
    effects: *clean

  - id: clean_long
    text: &long {<<: *short, words: [9, 13]}
    layout: *layout
    effects: *clean

  - id: noisy_short
    text: *short
    layout: *layout
    effects: &noisy
      stroke: {p: 0.4}
      perspective: {p: 0.4}
      rotate: {p: 0.6, degrees: [-2, 2]}
      paper: {}
      light: {p: 0.5}
      motion_blur: {p: 0.5, length: [3, 9]}
      noise: {p: 0.7}
      specks: {p: 0.4}

  - id: noisy_long
    text: *long
    layout: *layout
    effects:
      <<: *noisy
      elastic: {p: 0.5}
      rotate: {p: 0.6, degrees: [-0.6, 0.6]}

  - id: hard
    text: {kind: hard, words: [2, 5], blank: 0.005}
    layout: *layout
    effects: *clean
