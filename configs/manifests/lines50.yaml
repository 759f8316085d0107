# The 50-line benchmark: five lines in each of ten modes. It follows Cham-OCR's recipe, but these are other images.
format: 1
name: lines50
script: cham
seed: 50
height: 96

fonts: [NotoSansCham-Light, NotoSansCham-Regular, NotoSansCham-Medium, NotoSansCham-Bold, NotoSansCham-Black]
fallback_fonts: [NotoSans-Regular, NotoSans-Bold]

splits:
  - name: val
    lines: 50
    packages:
      clean: 5
      stanza_one_digit: 5
      stanza_two_digits: 5
      small: 5
      blur_gaussian_1: 1
      blur_gaussian_2: 1
      blur_level: 1
      blur_diagonal: 1
      blur_box: 1
      noise_15: 1
      noise_35: 1
      noise_salt_and_pepper: 1
      noise_speckle: 1
      noise_low_light: 1
      paper_yellow: 1
      paper_texture: 1
      paper_shadow: 1
      paper_faded: 1
      paper_stains: 1
      tilt_up_3: 1
      tilt_down_3: 1
      tilt_up_6: 1
      tilt_down_6: 1
      tilt_keystone: 1
      strokes_eroded: 2
      strokes_dilated: 2
      strokes_thresholded: 1
      marks_pairs: 3
      marks_hard: 2

packages:
  - id: clean
    text: &prose {words: [3, 5], punctuation: 0.05}
    layout: &layout {size: [28, 32], word_spacing: [1, 1.6]}
    effects: {paper: {level: 245, ink: 20}}
  - {id: stanza_one_digit, text: {kind: stanza, words: [2, 4], numbers: [1, 9]}, layout: *layout, effects: {paper: {level: 245, ink: 20}}}
  - {id: stanza_two_digits, text: {kind: stanza, words: [2, 4], numbers: [10, 99]}, layout: *layout, effects: {paper: {level: 245, ink: 20}}}
  - {id: small, text: *prose, layout: {size: [14, 19], word_spacing: [1, 1.6]}, effects: {paper: {level: 245, ink: 20}}}
  - {id: blur_gaussian_1, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, gaussian_blur: {sigma: 1}}}
  - {id: blur_gaussian_2, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, gaussian_blur: {sigma: 1.8}}}
  - {id: blur_level, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, motion_blur: {length: 7, degrees: 0}}}
  - {id: blur_diagonal, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, motion_blur: {length: 7, degrees: 45}}}
  - {id: blur_box, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, defocus: {radius: 2.3}}}
  - {id: noise_15, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, noise: {sigma: 15}}}
  - {id: noise_35, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, noise: {sigma: 35}}}
  - {id: noise_salt_and_pepper, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, specks: {per_mille: 30}}}
  - {id: noise_speckle, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, texture: {depth: 70, size: 2}}}
  - {id: noise_low_light, text: *prose, layout: *layout, effects: {paper: {level: 90, ink: 10}, noise: {sigma: 10}}}
  - {id: paper_yellow, text: *prose, layout: *layout, effects: {paper: {level: 205, ink: 45}}}
  - {id: paper_texture, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, texture: {depth: 45, size: 5}}}
  - {id: paper_shadow, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, light: {level: [100, 255]}}}
  - {id: paper_faded, text: *prose, layout: *layout, effects: {paper: {level: 235, ink: 160}, dropout: {depth: 0.5}}}
  - {id: paper_stains, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, texture: {depth: 110, size: 40}}}
  - {id: tilt_up_3, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, rotate: {degrees: 3}}}
  - {id: tilt_down_3, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, rotate: {degrees: -3}}}
  - {id: tilt_up_6, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, rotate: {degrees: 6}}}
  - {id: tilt_down_6, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, rotate: {degrees: -6}}}
  - {id: tilt_keystone, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, perspective: {amount: 4}}}
  - {id: strokes_eroded, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, stroke: {change: -0.8}}}
  - {id: strokes_dilated, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, stroke: {change: 1.1}}}
  - {id: strokes_thresholded, text: *prose, layout: *layout, effects: {paper: {level: 245, ink: 20}, binarise: {threshold: 0.5}}}
  - {id: marks_pairs, text: {kind: minimal_pairs, words: [3, 5]}, layout: {<<: *layout, danda_gap: [2, 4]}, effects: {paper: {level: 245, ink: 20}}}
  - {id: marks_hard, text: {kind: hard, words: [3, 5]}, layout: *layout, effects: {paper: {level: 245, ink: 20}}}

gates:
  - {name: overall, metric: cer, limit: 0.03}
