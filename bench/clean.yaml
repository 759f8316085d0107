# The work that pillow_baseline.py does without --degrade.
name: bench
fonts: [NotoSansCham-Regular, NotoSansCham-Bold]
splits:
  - {name: train, packages: {lines: 40000}}
packages:
  - id: lines
    text: {kind: prose, words: [4, 7]}
    layout: {size: 24, margin: 6}
