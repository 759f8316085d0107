# The work that pillow_baseline.py does with --degrade: every effect on every line.
name: bench
fonts: [NotoSansCham-Regular, NotoSansCham-Bold]
splits:
  - {name: train, packages: {lines: 40000}}
packages:
  - id: lines
    text: {kind: prose, words: [4, 7]}
    layout: {size: 24, margin: 6}
    effects:
      rotate: {degrees: [-1, 1]}
      paper: {level: [180, 250], ink: [10, 70]}
      light: {level: [180, 255]}
      motion_blur: {length: [7, 13]}
      noise: {sigma: [3, 12]}
      specks: {per_mille: 2}
