# The V25 corpus of Cham-OCR, with its recipes spelt out. docs/manifest.md explains every key.
format: 1
name: v25
script: cham
seed: 25
height: 48
width: 480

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
    lines: 140000
    packages:
      pkg_01_cham_canonical: 60667
      pkg_02_anti_blur_base: 28000
      pkg_03_inline_mixed_bilingual: 23333
      pkg_04_stanza_and_punctuation: 16800
      pkg_05_minimal_pairs_hard: 11200
  - name: val
    lines: 10000
    packages:
      pkg_01_cham_canonical: 4333
      pkg_02_anti_blur_base: 2000
      pkg_03_inline_mixed_bilingual: 1667
      pkg_04_stanza_and_punctuation: 1200
      pkg_05_minimal_pairs_hard: 800

packages:
  - id: pkg_01_cham_canonical
    text: &prose {kind: prose, words: [3, 6], punctuation: 0.08, unspaced: 0.08}
    layout: &layout
      size: [20, 28]
      letter_spacing: [-0.01, 0.06]
      word_spacing: [1, 2.2]
      margin: [2, 20]
    effects: &plain
      rotate: {p: 0.5, degrees: [-1, 1]}
      paper: {level: [180, 250], ink: [10, 70]}
      light: {p: 0.5, level: [180, 255]}
      motion_blur: {p: 0.1, length: [3, 9]}
      noise: {p: 0.6, sigma: [3, 12]}
      specks: {p: 0.3, per_mille: [0.5, 3]}

  - id: pkg_02_anti_blur_base
    text: *prose
    layout: *layout
    effects:
      <<: *plain
      motion_blur: {p: 0.55, length: [7, 13]}
      tremor_blur: {p: 0.2, length: [7, 13]}
      defocus: {p: 0.25, radius: [1.5, 3]}

  - id: pkg_03_inline_mixed_bilingual
    text: {kind: bilingual, words: [1, 4]}
    layout: *layout
    effects: *plain

  - id: pkg_04_stanza_and_punctuation
    text: {kind: stanza, words: [2, 4]}
    layout: *layout
    effects: *plain

  - id: pkg_05_minimal_pairs_hard
    text: {kind: minimal_pairs, words: [3, 5]}
    layout:
      <<: *layout
      danda_gap: [2, 8]
    effects: *plain

training_policy:
  global_batch_size: 64
  blur_augmentation: on_the_fly

gates:
  - {name: non_regression_clean_a4, metric: cer_increase, package: pkg_01_cham_canonical, limit: 0.005}
  - {name: anti_blur_target, metric: cer, package: pkg_02_anti_blur_base, limit: 0.18}
  - {name: mixed_bilingual_target, metric: cer, package: pkg_03_inline_mixed_bilingual, limit: 0.12}
  - {name: paragraph_flow_f1, metric: paragraph_f1, limit: 0.88}
