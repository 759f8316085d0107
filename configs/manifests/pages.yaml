# Small pages of Cham in many layouts, for a line detector to learn from. For another script, change
# script and fonts. docs/pages.md explains every key.
format: 1
name: pages
script: cham
seed: 1

fonts: [NotoSansCham-Light, NotoSansCham-Regular, NotoSansCham-Medium, NotoSansCham-Bold]
fallback_fonts: [NotoSans-Regular, NotoSans-Bold]

splits:
  - {name: train, packages: {book: 2200, tight: 1100, bent: 400, leaf: 300}}
  - {name: val, packages: {book: 70, tight: 30, bent: 10, leaf: 10}}

packages:
  - id: book
    text: &text {words: [3, 7], punctuation: 0.15, blank: 0.03}
    layout: &layout {size: [18, 26], letter_spacing: [-0.03, 0.08], word_spacing: [1, 3]}
    style: &style {p: 0.8, pen: 0.6, lines: 1, width: [0.6, 1.2], warp: [0.02, 0.16]}
    page: &page
      width: [420, 760]
      lines: [2, 9]
      gap: [6, 30]
      margin: [6, 50]
      two_columns: 0.5
      verse: 0.25
      headings: 0.2
      clutter: 0.55
      wave: [0, 2]
      corner_shift: [0, 0.02]
      rotate: [-3, 3]
    effects: &effects
      stroke: {p: 0.3, change: [-0.5, 0.7]}
      dropout: {p: 0.3}
      letterpress: {p: 0.3, wear: [0.6, 1]}
      show_through: {p: 0.25}
      paper: {level: [170, 255], ink: [0, 80]}
      texture: {p: 0.5, depth: [10, 50], size: [4, 120]}
      streaks: {p: 0.1}
      light: {p: 0.4, level: [150, 255]}
      vignette: {p: 0.3}
      gaussian_blur: {p: 0.3}
      noise: {p: 0.6, sigma: [2, 14]}
      specks: {p: 0.3, per_mille: [0.2, 4]}
      jpeg: {p: 0.2}

  - id: tight
    text: *text
    layout: *layout
    style: {<<: *style, p: 0.5}
    page: {<<: *page, gap: [1, 10], clutter: 0.15, headings: 0.1, wave: [0, 9], frequency: [0.005, 0.016], corner_shift: [0, 0.07], rotate: [-7, 7]}
    effects: *effects

  - id: bent
    text: *text
    layout: *layout
    style: *style
    page: {<<: *page, gap: [10, 22], clutter: 0.15, bend: [2, 7], frequency: [0.006, 0.018], rotate: [-11, 11]}
    effects: *effects

  - id: leaf # long and narrow, in a hand, with no spaces
    text: {<<: *text, unspaced: 0.8, words: [2, 4]}
    layout: *layout
    style: {<<: *style, p: 1, jitter: [0.04, 0.12]}
    page: {width: [800, 1100], lines: [3, 5], gap: [5, 16], margin: [16, 40], holes: 0.8, wave: [0, 3], bend: [0, 2], rotate: [-1, 1]}
    effects:
      dropout: {p: 0.6}
      paper: {level: [140, 200], ink: [20, 70]}
      texture: {depth: [15, 45], size: [20, 100]}
      fibres: {}
      vignette: {p: 0.7}
      noise: {sigma: [3, 9]}
