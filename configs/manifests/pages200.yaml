# The 200-page benchmark in Cham-OCR's five tiers, and 40 more pages whose lines bend independently.
# It follows their recipe, but these are other images.
format: 1
name: pages200
script: cham
seed: 200

fonts: [NotoSansCham-Light, NotoSansCham-Regular, NotoSansCham-Medium, NotoSansCham-SemiBold, NotoSansCham-Bold]
fallback_fonts: [NotoSans-Regular, NotoSans-Bold]

splits:
  - {name: val, packages: {tier_1: 40, tier_2: 40, tier_3: 40, tier_4: 40, tier_5: 40}}
  - {name: bent, packages: {tier_6: 40}}

packages:
  - id: tier_1
    text: &text {words: [4, 8], punctuation: 0.05}
    layout: {size: [22, 26], word_spacing: [1, 1.8]}
    page: {width: [750, 1050], lines: [2, 10], verse: 0.25, gap: [25, 35]}
    effects:
      paper: {level: [240, 255], ink: [10, 40]}
      noise: {sigma: [0, 2]}

  - id: tier_2
    text: *text
    layout: {size: [21, 25], word_spacing: [1, 1.8]}
    page: {width: [750, 1050], lines: [2, 10], verse: 0.25, gap: [15, 24], corner_shift: [0.005, 0.012]}
    effects:
      paper: {level: [225, 245], ink: [15, 45]}
      texture: {depth: [6, 14], size: [60, 150]}
      noise: {sigma: [2, 4]}

  - id: tier_3
    text: *text
    layout: {size: [20, 24], word_spacing: [1, 1.8]}
    page: {width: [750, 1050], lines: [2, 10], verse: 0.25, gap: [8, 14], wave: [1, 2.2], frequency: [0.005, 0.008], corner_shift: [0.015, 0.025]}
    effects:
      paper: {level: [210, 235], ink: [20, 50]}
      texture: {depth: [12, 24], size: [60, 150]}
      vignette: {depth: [10, 25]}
      noise: {sigma: [3, 6]}

  - id: tier_4
    text: *text
    layout: {size: [20, 24], word_spacing: [1, 1.8]}
    page: {width: [750, 1050], lines: [2, 10], verse: 0.25, gap: [5, 10], wave: [3, 5.5], frequency: [0.007, 0.012], corner_shift: [0.03, 0.048]}
    effects:
      paper: {level: [195, 220], ink: [25, 55]}
      texture: {depth: [20, 35], size: [50, 120]}
      vignette: {depth: [25, 45]}
      noise: {sigma: [5, 8]}

  - id: tier_5
    text: *text
    layout: {size: [19, 23], word_spacing: [1, 1.8]}
    page: {width: [750, 1050], lines: [2, 10], verse: 0.25, gap: [2, 6], wave: [5.5, 8], frequency: [0.008, 0.015], corner_shift: [0.045, 0.065]}
    effects:
      paper: {level: [175, 205], ink: [30, 60]}
      texture: {depth: [30, 50], size: [40, 100]}
      vignette: {depth: [40, 70]}
      noise: {sigma: [7, 11]}

  - id: tier_6
    text: *text
    layout: {size: [19, 23], word_spacing: [1, 1.8]}
    page: {width: [750, 1050], lines: [2, 10], verse: 0.25, gap: [12, 18], bend: [3, 6], frequency: [0.008, 0.015], corner_shift: [0.015, 0.025]}
    effects:
      paper: {level: [175, 205], ink: [30, 60]}
      texture: {depth: [30, 50], size: [40, 100]}
      vignette: {depth: [40, 70]}
      noise: {sigma: [7, 11]}

gates:
  - {name: overall, metric: cer, limit: 0.03}
  - {name: tightest, metric: cer, package: tier_5, limit: 0.06}
  - {name: paragraphs, metric: paragraph_f1, limit: 0.94}
